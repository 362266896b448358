// Edits that a diff cannot hold, as a command that reads each hidden part from the node and never names it.
import { posix } from "node:path";
import { listed } from "../../evidence/listed.js";
import { shellWords } from "../../support/shell-words.js";
import { linesOf, longLine } from "../quoting/lines.js";
import type { Secrets } from "../quoting/secrets.js";
import { pathToWrite, type SetupFile } from "../setup.js";
import { describeEdit, withText } from "./edit-words.js";
import { endOf, type LineEdit } from "./hunks.js";
import { patternFor, splitAtHidden, type Piece, type HiddenPiece, type SourceLine } from "./pieces.js";
import type { Asked, FixStep } from "./step.js";
import { tokensOf } from "./tokens.js";
import { octalEscape } from "../../formats/bytes.js";

const longestSource = 2 * longLine;
const prompts: Record<Asked, string> = {
  user: "user name",
  password: "password",
  "basic-login": "base64 of USER:PASSWORD",
};

/** The lines from which a fix may have taken text. Later lines come first, since they override earlier ones. */
export function sourcesIn(files: readonly SetupFile[], secrets: Secrets): SourceLine[] {
  return files
    .filter(({ role, content }) => role !== "certificate" && !content.includes(0))
    .flatMap((file) =>
      linesOf(file.content).flatMap((text, at) =>
        text.length > longestSource ? [] : { path: pathToWrite(file), line: at + 1, tokens: tokensOf(text, secrets) },
      ),
    )
    .reverse();
}

const isComment = ({ tokens }: SourceLine): boolean => /[#;]/.test(tokens.find(({ text }) => text.trim())?.text ?? "");
const isReference = (piece: Piece): piece is HiddenPiece => typeof piece !== "string";
const variableFor = (ask: Asked): string => ask.replace("-", "_");

function reading(reference: HiddenPiece, name: string): string[] {
  const filters = reference.filters.map(({ command }) => ` | ${command}`).join("");
  if ("ask" in reference) return [`${name}=$(printf "%s\\n" "$${variableFor(reference.ask)}"${filters})`];
  const { source, pattern } = reference;
  const { line, path } = source;
  const sed = String.raw`sed -nE "${line}{s/\r$//;s/${pattern}/\1/p}" ${shellWords([path])}`;
  return [`${name}=$(${sed}${filters})`, `: "\${${name}:?line ${line} has changed}"`];
}

/** As printf reads it within a shell's double quotes. */
function formatOf(piece: Piece): string {
  if (isReference(piece)) return "%s";
  const spellings: Record<string, string> = { "%": "%%", '"': '\\"', "\n": "\\n", "\r": "\\r" };

  return piece.replace(/[^ -~]|[%"'$`\\]|^-/g, (byte) => spellings[byte] ?? octalEscape(byte));
}

/** Nothing is written until all is read. An old file is written through, so that its owner, mode and links stay. */
function scriptFor(
  path: string,
  isNew: boolean,
  edits: LineEdit[],
  added: Piece[][],
  references: HiddenPiece[],
): string {
  const file = shellWords([path]);
  const nameOf = (reference: HiddenPiece): string => `v${references.indexOf(reference) + 1}`;
  const asks = new Set(references.flatMap((one) => ("ask" in one ? one.ask : [])));
  const printing = (pieces: Piece[] = []): string[] => {
    const values = pieces.filter(isReference).map((one) => ` "$${nameOf(one)}"`);
    return pieces.length > 0 ? [`printf "${pieces.map(formatOf).join("")}"${values.join("")}`] : [];
  };
  const output = edits.flatMap(({ at }, n) => {
    const from = n > 0 ? endOf(edits[n - 1]!) + 1 : 1;
    return [...(from <= at ? [`sed -n ${from},${at}p ${file}`] : []), ...printing(added[n])];
  });
  const rest = `tail -n +${endOf(edits.at(-1)!) + 1} ${file}`;
  const writing = isNew
    ? [
        `umask 022; mkdir -p ${shellWords([posix.dirname(path)])}`,
        ...(references.some(({ part }) => part) ? ["umask 077"] : []),
        `set -C; ${output[0]} >${file}`,
      ]
    : ["t=$(mktemp)", `{ ${[...output, rest].join("; ")}; } >"$t"`, `cat "$t" >${file}`, 'rm "$t"'];
  return [
    "export LC_ALL=C",
    ...[...asks].map((ask) => `printf "The ${prompts[ask]}: " >&2; IFS= read -r ${variableFor(ask)}`),
    ...references.flatMap((one) => reading(one, nameOf(one))),
    ...writing,
  ].join("; ");
}

function wordsOn(references: HiddenPiece[], path: string, isNew: boolean): string[] {
  const foreign = references.filter((one) => "ask" in one || one.source.path !== path);
  const places = new Set(foreign.flatMap((one) => ("ask" in one ? [] : `${one.source.path}:${one.source.line}`)));
  const asks = new Set(foreign.flatMap((one) => ("ask" in one ? prompts[one.ask] : [])));
  return [
    places.size > 0 && `What is not shown comes from ${listed([...places])}.`,
    asks.size > 0 && `The command asks for the real ${listed([...asks])}.`,
    foreign.some(({ part }) => part) &&
      (isNew
        ? "The file holds a password, so only root may read it (mode 600)."
        : "The file then holds a password, so check that only root can read it."),
  ].filter((words) => typeof words === "string");
}

/** `reads` has the other files that must not change before this step. With no `sources`, it is left to be done by hand. */
export function editStep(
  { path, isNew, edits }: { path: string; isNew: boolean; edits: LineEdit[] },
  sources: SourceLine[] | undefined,
  secrets: Secrets,
): { step: FixStep; reads: string[] } {
  const replacedBy = (edit: LineEdit): SourceLine[] =>
    (sources ?? []).filter((one) => one.path === path && one.line > edit.at && one.line <= endOf(edit)).reverse();
  const replaced = edits.flatMap(replacedBy);
  const others = (sources ?? []).filter(
    (one) => replaced.includes(one) || (!isComment(one) && one.tokens.some(({ hidden }) => hidden)),
  );
  const linePieces = (line: Buffer, edit: LineEdit): (Piece | undefined)[] => {
    const own = replacedBy(edit);
    const rest = others.filter((one) => !own.includes(one));
    const pieces = sources && line.length <= longestSource && splitAtHidden(tokensOf(line, secrets), own, rest);
    return pieces ? [...pieces, /\r?\n$/.exec(line.toString("latin1"))?.[0] ?? ""] : [undefined];
  };
  const found = edits.map((edit) => edit.added.flatMap((line) => linePieces(line, edit)));
  const added = found.map((pieces) => pieces.filter((piece) => piece !== undefined));
  const canRun = sources && added.flat().length === found.flat().length;
  const references = added.flat().filter(isReference);
  // A line that goes is read too, to be sure that it is the one that was collected.
  const checks = replaced.flatMap((source) => {
    const isRead = references.some((one) => "source" in one && one.source === source);
    const pattern = !isRead && source.tokens.length > 0 && patternFor(source.tokens, 0, source.tokens.length);
    return pattern ? { source, pattern, filters: [] } : [];
  });

  // From the bottom up, so that making one edit by hand moves no line that another names.
  const told = isNew
    ? [withText(`Create ${path} with this text`, edits[0]!, secrets)]
    : edits.map((edit) => describeEdit(path, edit, secrets)).reverse();
  const words = [...told, ...(canRun ? wordsOn(references, path, isNew) : [])].join("\n");
  const script = canRun && scriptFor(path, isNew, edits, added, [...references, ...checks]);
  const asks = script ? [...new Set(references.flatMap((one) => ("ask" in one ? one.ask : [])))] : [];
  return {
    step: { do: "edit", path, asks, words, commands: script ? [shellWords(["sh", "-ec", script])] : [] },
    reads: references.flatMap((one) => ("source" in one && one.source.path !== path ? one.source.path : [])),
  };
}
