// A config.toml or a hosts.toml that does not parse, mended so that no setting is lost.
import { lineRepairs } from "../../../../formats/intent/toml.js";
import { lineNumberAt } from "../../../../formats/lines.js";
import { pairAt, readToml, type TomlEntry, type TomlPair, type TomlStatement } from "../../../../formats/toml.js";
import { commentOut, editLine, originalPlace } from "../../../edit/files.js";
import { removeToml, setValue } from "../../../edit/toml.js";
import type { SetupFile } from "../../../setup.js";

interface SyntaxFault {
  line: number;
  /** The start of a sentence. */
  fault: string;
  edited?: SetupFile;
  /** What the edit does, for when its lines may not be shown. */
  caveats?: string[];
}

const written = ({ content }: SetupFile, { value }: TomlPair): string =>
  content.toString("utf8", value.start, value.end);

/** Moves a table's settings to where the table was first opened. A later value wins. */
function merged(file: SetupFile, header: TomlEntry): SetupFile | undefined {
  const { statements } = readToml(file);
  const after = statements.slice(statements.indexOf(header) + 1);
  const next = after.findIndex((one) => (one.kind === "malformed" ? one.header : one.kind === "header"));
  const members = next < 0 ? after : after.slice(0, next);
  if (!members.every((one) => one.kind === "pair")) return undefined;
  const lastLine = lineNumberAt(file.content, (members.at(-1) ?? header).end - 1);
  return members.reduce<SetupFile | undefined>(
    (edited, pair) => edited && setValue(edited, pair.path, written(file, pair)),
    commentOut(file, header.line, lastLine),
  );
}

function repeated(file: SetupFile, statement: TomlStatement | undefined): SyntaxFault | undefined {
  if (statement?.kind === "header") {
    const fault = "This table is defined a second time, which TOML forbids";
    const { file: path, line } = originalPlace(file, statement.line);
    const caveats = [`Where both tables have the same key, keep the later value, which is below ${path}:${line}.`];
    return { line: statement.line, fault, edited: merged(file, statement), caveats };
  }
  const first = statement?.kind === "pair" && pairAt(file, statement.path);
  if (!first || first === statement) return undefined;
  const fault = `This key is already set in line ${originalPlace(file, first.line).line}, and TOML forbids a second value`;
  const spare = written(file, first) === written(file, statement) ? statement : first;
  return { line: statement.line, fault, edited: removeToml(file, spare) };
}

export function syntaxFault(file: SetupFile): SyntaxFault | undefined {
  const { errorLine: found, statements } = readToml(file);
  if (found === undefined) return undefined;
  const statement = statements.find(({ line }) => line === found);
  const twice = repeated(file, statement);
  if (twice) return twice;
  // A parser notices a missing bracket only on the next line.
  const candidates = [found, found - 1].flatMap((line) =>
    lineRepairs.map((repair) => ({ line, edited: editLine(file, line, repair) })),
  );
  const repaired = candidates.find(({ edited }) => (readToml(edited).errorLine ?? Infinity) > found);
  // A stray word, such as a here-document's EOF, is no setting, so nothing is lost with it.
  const isStray = statement && /^[\w.`~-]*\s*$/.test(file.content.toString("utf8", statement.start, statement.end));
  const rest = { line: found, edited: isStray ? commentOut(file, found) : undefined };
  return { fault: "This line is not valid TOML", ...(repaired ?? rest) };
}
