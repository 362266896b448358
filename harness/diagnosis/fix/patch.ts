// A fix's changes to files: a diff for all that `patch -p1` can do safely, and steps for the rest.
import { logText } from "../../evidence/log-text.js";
import { encoded, octalEscape } from "../../formats/bytes.js";
import { asUtf8, utf16Encoding } from "../../formats/text.js";
import { shellWords } from "../../support/shell-words.js";
import { linesOf, longLine } from "../quoting/lines.js";
import type { Secrets } from "../quoting/secrets.js";
import { pathToWrite, type SetupFile } from "../setup.js";
import { changesBetween, type FileChange } from "./changes.js";
import { editStep, sourcesIn } from "./edit-step.js";
import { editsBetween, hunksOf, type LineEdit } from "./hunks.js";
import { caFileName, type FixStep } from "./step.js";
import { tokensOf } from "./tokens.js";

/** As git and GNU patch spell a name: in C's quotes, if it is not plain. */
function nameOf(prefix: string, path: string): string {
  const name = prefix + path.slice(1);
  if (/^[\w@%+:,./=-]+$/.test(name)) return name;

  const bytes = encoded(name);
  return `"${bytes.replace(/[^ -~]|["\\]/g, octalEscape)}"`;
}

function sectionOf(from: string | undefined, to: string | undefined, hunks: Buffer[]): Buffer {
  const isMove = from !== undefined && to !== undefined && from !== to;
  if (hunks.length === 0 && from === to) return Buffer.alloc(0);
  const header = [
    `diff --git ${nameOf("a/", from ?? to ?? "")} ${nameOf("b/", to ?? from ?? "")}`,
    ...(isMove ? [`rename from ${nameOf("", from)}`, `rename to ${nameOf("", to)}`] : []),
    ...(from ? [] : ["new file mode 100644"]),
    ...(to ? [] : ["deleted file mode 100644"]),
    ...(hunks.length > 0
      ? [`--- ${from ? nameOf("a/", from) : "/dev/null"}`, `+++ ${to ? nameOf("b/", to) : "/dev/null"}`]
      : []),
  ];
  return Buffer.concat([Buffer.from(`${header.join("\n")}\n`), ...hunks]);
}

function onFile(kind: "copy" | "move" | "delete", path: string, words: string, ...command: string[]): FixStep {
  return { do: kind, path, words, commands: [shellWords(command)] };
}

function savingCa(path: string, copyOf?: string): FixStep {
  const install = ["install", "-D", "-m", "644"];
  if (copyOf) return onFile("copy", path, `Copy ${copyOf} to ${path}.`, ...install, copyOf, path);
  const words = `Get the certificate of the CA that signed the server's certificate, and save it, in PEM form, as ${path}. The command takes it from ${caFileName} in the present folder.`;
  const commands = [`grep -q 'BEGIN CERTIFICATE' ${caFileName}`, shellWords([...install, caFileName, path])];
  return { do: "save-ca", path, words, commands };
}

function converting(path: string): FixStep {
  const script = 't=$(mktemp); iconv -f UTF-16 -t UTF-8 "$0" >"$t"; cat "$t" >"$0"; rm "$t"';
  const words = `Save ${path} as UTF-8 without a byte order mark. It is UTF-16 now.`;
  return { do: "convert", path, words, commands: [shellWords(["sh", "-ec", script, path])] };
}

/** Whether the node's own line is sure to be this one, and holds no secret. `collect` blanks most of a profile. */
function mayShow(line: Buffer, { role }: SetupFile, secrets: Secrets): boolean {
  if (line.length > longLine || line.includes(0) || secrets.areIn(line)) return false;
  const tokens = tokensOf(line, secrets);
  return tokens.length > 0 ? !tokens.some(({ hidden }) => hidden) : !(secrets.inputIsMasked && role === "profile");
}

/** A file is changed by the diff or by an edit, and never by both, so that neither moves the other's lines. */
interface FilePlan {
  diff?: Buffer;
  first?: FixStep;
  edit?: { path: string; isNew: boolean; edits: LineEdit[]; staysUtf16: boolean };
  last?: FixStep;
}

function planFor({ before, after, copyOf }: FileChange, secrets: Secrets): FilePlan {
  const file = (before ?? after)!;
  const path = pathToWrite(file);
  const isRewritten = after !== undefined && !before?.content.equals(after.content);
  if (after?.role === "certificate" && isRewritten) return { last: savingCa(after.path, copyOf) };

  const [old = [], fixed = []] = [before, after].map((one) => (one ? linesOf(asUtf8(one.content)) : []));
  const edits = editsBetween(old, fixed);
  const shows = (line: Buffer): boolean => mayShow(line, file, secrets);
  const [wasUtf16, staysUtf16 = false] = [before, after].map((one) => one && Boolean(utf16Encoding(one.content)));
  // Only the node has a private key's content, so a diff would make an empty file in its place.
  const fits =
    !wasUtf16 && file.holds !== "key" && edits.every(({ removed, added }) => [...removed, ...added].every(shows));
  // patch refuses a symbolic link, so a link is moved or deleted by a command, and its target is patched.
  if (!after) {
    if (fits && old.length > 0 && !file.linkTarget)
      return { diff: sectionOf(path, undefined, hunksOf(old, edits, shows)) };
    return { last: onFile("delete", file.path, `Delete ${file.path}.`, "rm", file.path) };
  }
  if (fits && !file.linkTarget) return { diff: sectionOf(before?.path, after.path, hunksOf(old, edits, shows)) };
  const inNewFolder = (script: string): string[] => ["sh", "-ec", 'mkdir -p "${1%/*}"; ' + script];
  // The node's own file has the lines that may not be shown.
  if (copyOf) {
    const copy = [...inNewFolder('cp -p "$0" "$1"'), copyOf, after.path];
    return { first: onFile("copy", after.path, `Copy ${copyOf} to ${after.path}.`, ...copy) };
  }
  const move = inNewFolder(file.linkTarget ? 'ln -s "$2" "$1"; rm "$0"' : 'mv "$0" "$1"');
  const words = `Rename ${file.path} to ${after.path}.`;
  const paths = [file.path, after.path, ...(file.linkTarget ? [path] : [])];
  const last = file.path === after.path ? undefined : onFile("move", after.path, words, ...move, ...paths);
  if (fits) return { diff: sectionOf(path, path, hunksOf(old, edits, shows)), last };
  return {
    first: wasUtf16 && !staysUtf16 ? converting(path) : undefined,
    edit: edits.length > 0 ? { path, isNew: !before, edits, staysUtf16 } : undefined,
    last,
  };
}

/** No line that holds a secret or a mask, or was left out of the lab, is in the diff, not even as context. */
export function patchBetween(
  before: SetupFile[],
  after: SetupFile[],
  secrets: Secrets,
): { diff: Buffer; steps: FixStep[] } {
  const plans = changesBetween({ files: before }, { files: after }).map((change) => planFor(change, secrets));
  const diff = Buffer.concat(plans.flatMap((plan) => plan.diff ?? []));
  const [preparations, toEdit] = [plans.flatMap(({ first }) => first ?? []), plans.flatMap(({ edit }) => edit ?? [])];
  const converted = before.map((file) =>
    preparations.some((step) => step.do === "convert" && step.path === pathToWrite(file))
      ? { ...file, content: asUtf8(file.content) }
      : file,
  );
  const sources = toEdit.length > 0 ? sourcesIn(converted, secrets) : [];
  const edits = toEdit.map((edit) => ({ ...edit, ...editStep(edit, edit.staysUtf16 ? undefined : sources, secrets) }));
  const isRead = ({ path }: { path: string }): number => Number(edits.some(({ reads }) => reads.includes(path)));
  const apply: FixStep = { do: "apply-diff", words: "Apply fix.diff.", commands: ["patch -d / -p1 < fix.diff"] };
  // An edit reads other files as they were, so it comes before whatever changes them.
  const steps = [
    ...preparations,
    ...edits.sort((one, other) => isRead(one) - isRead(other)).map(({ step }) => step),
    ...(diff.length > 0 ? [apply] : []),
    ...plans.flatMap(({ last }) => last ?? []),
  ];
  return { diff, steps };
}

/** fix.diff. patch refuses a file of nothing but comments, and accepts an empty one. */
export function diffFile(diff: Buffer, comments: readonly string[]): Buffer {
  if (diff.length === 0) return diff;
  const text = ["Apply in the node's root folder: patch -p1 < fix.diff", ...comments].join("\n");
  const lines = logText(text).split("\n");
  return Buffer.concat([Buffer.from(lines.map((line) => `# ${line}\n`).join("")), diff]);
}
