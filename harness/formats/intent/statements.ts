// A file's lines in both views: what their author meant, and what systemd makes of them.
import { byteOrderMark, decoded, isVariableName, stripped } from "../bytes.js";
import { loadEnvironmentFile } from "../environment-file.js";
import type { FileOnNode } from "../node-file.js";
import { expandSpecifiers } from "../systemd/specifiers.js";
import { assignedBy, newestSystemd } from "../systemd/unit-environment.js";
import { readUnitLines, splitDirective, type UnitLine } from "../systemd/unit-file.js";
import { asUtf8, plainText } from "../text.js";
import { readAssignmentLine, type Assignment, type AssignmentLine, type Syntax } from "./assignments.js";
import { abridgeList, longestPlainLine } from "./long-lines.js";

interface ReadLine extends AssignmentLine {
  /** Its first and last physical lines. */
  line: number;
  lastLine: number;
  /** With its continuation lines. Abridged if it is `oversized`, and then perhaps `cut`. */
  text: string;
  bytes: number;
  oversized: boolean;
  cut: boolean;
  /** The header that it stands under, as written. */
  section?: { text: string; line: number };
  /** The variables that systemd takes from it, if it stands in the right place and nothing overrides it. */
  asRead: Map<string, string>;
}

/** A logical line that is no comment and no section header. */
export interface StatementIn<File = FileOnNode> extends ReadLine {
  file: File;
  syntax: Syntax;
}

export interface VariableIn<File = FileOnNode> extends Assignment {
  statement: StatementIn<File>;
}

const openingBytes = 256;

/** What systemd makes of one logical line, in a unit or else in an environment file. */
export function readLineAlone(bytes: Buffer, syntax: Syntax, unit: string): Map<string, string> {
  const variables =
    syntax === "unit"
      ? readUnitLines(bytes).flatMap(({ text, fatal }) => {
          const directive = fatal ? undefined : splitDirective(stripped(text));
          return directive ? assignedBy(directive, unit) : [];
        })
      : (loadEnvironmentFile(bytes, newestSystemd) ?? []).map(({ name, value }) => ({ name, value: decoded(value) }));
  return new Map(variables.filter(({ name }) => isVariableName(name)).map(({ name, value }) => [name, value]));
}

/** The guesses of the forgiving reading give way where systemd's own is evidently the right one. */
function reconciled(intended: Assignment[], asRead: Map<string, string>): Assignment[] {
  if (asRead.size > 0 && intended.every(({ variable }) => !variable))
    return [...asRead].map(([name, value]) => ({ name, value }));
  // A list may end in a comma.
  return intended.map((one) =>
    one.variable === "NO_PROXY" && asRead.get(one.name) === `${one.value},` ? { ...one, value: `${one.value},` } : one,
  );
}

function readLine(bytes: Buffer, syntax: Syntax, unit: string): Omit<ReadLine, "line" | "lastLine" | "section"> {
  const oversized = bytes.length > longestPlainLine;
  const { text, cut } = oversized ? abridgeList(bytes) : { text: bytes.toString(), cut: false };
  const withoutComments = text.replace(/(?<=[\r\n])[ \t]*[#;].*[\r\n]+/g, "");
  const joined = withoutComments.replace(/(,?)\\[\r\n]+\s*/g, (_, comma: string) => comma || " ");
  const { lead, assignments, comment } = readAssignmentLine(joined, syntax);
  const asRead = readLineAlone(oversized ? Buffer.from(text) : bytes, syntax, unit);
  const intended = syntax === "shell" ? assignments : reconciled(assignments, asRead);
  return { lead, assignments: intended, comment, text, bytes: bytes.length, oversized, cut, asRead };
}

/** Gives a line's bytes, with the byte order mark, which is a fault in some files. */
function bytesOf({ lines }: UnitLine, content: Buffer): Buffer {
  const { start, number } = lines[0]!;
  const afterMark = number === 1 && start === byteOrderMark.length;
  return content.subarray(afterMark ? 0 : start, lines.at(-1)!.end);
}

/** Environment files and profiles are split as units are, since people continue and comment their lines alike. */
function* readLines(content: Buffer, syntax: Syntax, unit: string): Generator<ReadLine> {
  let section: ReadLine["section"];
  for (const unitLine of readUnitLines(content)) {
    const [line, lastLine] = [unitLine.lines[0]!.number, unitLine.lines.at(-1)!.number];
    const bytes = bytesOf(unitLine, content);
    const written = bytes.toString("utf8", 0, openingBytes);
    const opening = plainText(written).trim();
    if (/^([#;]|$)/.test(opening)) continue;
    const isHeader = /^\[|^service\]?$/i.test(opening);
    if (isHeader) section = { text: written, line };
    if (!isHeader || opening.includes("=")) yield { ...readLine(bytes, syntax, unit), line, lastLine, section };
  }
}

// A file of hundreds of megabytes is read once, however often its set-up is diagnosed.
const alreadyRead = new WeakMap<Buffer, { key: string; lines: ReadLine[] }>();

export function readStatements<File extends FileOnNode>(file: File, syntax: Syntax, unit: string): StatementIn<File>[] {
  const key = `${syntax} ${unit}`;
  let known = alreadyRead.get(file.content);
  if (known?.key !== key) {
    known = { key, lines: [...readLines(asUtf8(file.content), syntax, unit)] };
    alreadyRead.set(file.content, known);
  }
  return known.lines.map((line) => ({ ...line, file, syntax }));
}

const setsNothing = /^\s*(Unset|Pass)Environment|^\s*(Description|Documentation|Exec\w+)\s*=|^\s*unset\s/;

/** Every assignment in these statements, of a proxy variable or any other. */
export function writtenIn<File>(statements: readonly StatementIn<File>[]): VariableIn<File>[] {
  return statements
    .filter(({ text }) => !setsNothing.test(text))
    .flatMap((statement) => statement.assignments.map((assignment) => ({ ...assignment, statement })));
}

/** Whether systemd reads an assignment's line as it was meant. */
export function isSound({ name, value, statement }: VariableIn): boolean {
  return statement.asRead.get(name) === value;
}

/** The path that a unit's line means to name as an environment file, however it is spelt. */
export function environmentFileOf(
  { text, syntax }: StatementIn,
  unit: string,
): { path: string; optional: boolean } | undefined {
  const [, dash, path] = /^\s*Env[a-z_]*Files?\s*=[\s"']*(-?)[\s"']*([^\s"']+)/i.exec(plainText(text)) ?? [];
  if (!path || syntax !== "unit") return undefined;
  return { path: expandSpecifiers(path, unit, newestSystemd) ?? path, optional: dash === "-" };
}

/** Puts in the `$NAME`s that are set somewhere, as the author expected a shell to. */
export function expand(value: string, written: readonly Assignment[], depth = 3): string {
  if (depth === 0 || value.length > longestPlainLine) return value;
  let budget = 16;
  return value.replace(/\$(?:\{(\w+)\}|(\w+))/g, (reference, braced, bare) => {
    if (budget-- <= 0) return reference;
    const source = written.findLast((other) => other.name === (braced ?? bare) && !other.value.includes(reference));
    return source ? expand(source.value, written, depth - 1) : reference;
  });
}
