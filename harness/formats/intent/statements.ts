import type { FileRole } from "../../repro/customer.js";
import type { SetupFile } from "../../repro/setup.js";
import { abridge, longestPlainLine } from "./long-lines.js";
import { readAssignments, type Assignment, type AssignmentLine, type Syntax } from "./assignments.js";
import { asUtf8, plainText } from "../text.js";
import { splitLines } from "../lines.js";

interface LogicalLine extends AssignmentLine {
  /** Its first and last physical lines, by their present numbers. */
  line: number;
  lastLine: number;
  /** With its continuation lines. Abridged if it is `oversized`, and then perhaps `cut`. */
  text: string;
  bytes: number;
  oversized: boolean;
  cut: boolean;
  /** The header that it stands under, as written. */
  section?: { text: string; line: number };
}

/** A logical line that is no comment and no section header. */
export interface Statement extends LogicalLine {
  file: SetupFile;
  syntax: Syntax;
}

export interface Written extends Assignment {
  statement: Statement;
}

const backslash = 92;
const syntaxOfRole: Partial<Record<FileRole, Syntax>> = {
  unit: "unit",
  "drop-in": "unit",
  "other-unit": "unit",
  "manager-config": "unit",
  "environment-file": "environment-file",
  "login-environment": "shell",
  profile: "shell",
};

function* logicalLines(content: Buffer, syntax: Syntax): Generator<LogicalLine> {
  let section: LogicalLine["section"];
  let first: { number: number; start: number } | undefined;
  for (const physical of splitLines(content)) {
    const { number, start, end, next } = physical;
    const opening = plainText(content.toString("utf8", start, Math.min(end, start + 256))).trim();
    if (/^[#;]/.test(opening) || (!first && !opening)) continue;
    if (!first && /^\[|^service\]?$/i.test(opening)) {
      section = { text: content.toString("utf8", start, Math.min(end, start + 256)), line: number };
      if (!opening.includes("=")) continue;
    }
    first ??= physical;
    if (content[end - 1] === backslash && next < content.length) continue;
    const bytes = content.subarray(first.start, end);
    const oversized = bytes.length > longestPlainLine;
    const { text, cut } = oversized ? abridge(bytes) : { text: bytes.toString(), cut: false };
    const joined = text.replace(/(?<=[\r\n])[ \t]*[#;].*[\r\n]+/g, "").replace(/(,?)\\[\r\n]+\s*/g, (_, c) => c || " ");
    const reading = readAssignments(joined, syntax);
    yield { ...reading, line: first.number, lastLine: number, text, bytes: bytes.length, oversized, cut, section };
    first = undefined;
  }
}

// A file of hundreds of megabytes is read once, however often its set-up is diagnosed.
const readings = new WeakMap<Buffer, { syntax: Syntax; lines: LogicalLine[] }>();

export function statementsOf(file: SetupFile): Statement[] {
  const syntax = syntaxOfRole[file.role];
  if (!syntax) return [];
  let reading = readings.get(file.content);
  if (reading?.syntax !== syntax) {
    reading = { syntax, lines: [...logicalLines(asUtf8(file.content), syntax)] };
    readings.set(file.content, reading);
  }
  return reading.lines.map((line) => ({ ...line, file, syntax }));
}

/** Every assignment in these statements, of a proxy variable or any other. */
export function writtenIn(statements: readonly Statement[]): Written[] {
  return statements
    .filter(
      ({ text }) => !/^\s*(Unset|Pass)Environment|^\s*(Description|Documentation|Exec\w+)\s*=|^\s*unset\s/.test(text),
    )
    .flatMap((statement) => statement.assignments.map((assignment) => ({ ...assignment, statement })));
}

/** Puts in the `$NAME`s that are set somewhere, as the author expected a shell to. */
export function expand(value: string, written: readonly Written[], depth = 3): string {
  if (depth === 0 || value.length > longestPlainLine) return value;
  let budget = 16;
  return value.replace(/\$(?:\{(\w+)\}|(\w+))/g, (reference, braced, bare) => {
    if (budget-- <= 0) return reference;
    const source = written.findLast((other) => other.name === (braced ?? bare) && !other.value.includes(reference));
    return source ? expand(source.value, written, depth - 1) : reference;
  });
}
