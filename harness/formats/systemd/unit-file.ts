import { byteOrderMark, isCleanUtf8, stripped } from "../bytes.js";
import { splitLines, type Line } from "../lines.js";

export const lineLimit = 1024 * 1024;

/** A line of a unit file, with those that continue it. */
export interface UnitLine {
  /** Without comment lines, and without a byte order mark. */
  lines: Line[];
  /** The lines joined, as bytes, with a space for each continuing backslash. Empty if it is too long. */
  text: string;
  /** systemd reads no further. */
  fatal?: "too-long" | "not-utf8" | "bad-section";
}

export interface Directive {
  section: string | undefined;
  key: string;
  /** As bytes. */
  value: string;
  /** Its first line. */
  line: number;
}

function endsInEscape(text: string): boolean {
  let count = 0;
  while (text[text.length - 1 - count] === "\\") count++;
  return count % 2 === 1;
}

function judged(lines: Line[], text: string): UnitLine {
  if (!isCleanUtf8(text)) return { lines, text, fatal: "not-utf8" };
  const bare = stripped(text);
  // eslint-disable-next-line no-control-regex
  const badSection = bare.startsWith("[") && !/^\[[^\x00-\x1f\x7f"'\\]*\]$/.test(bare);
  return badSection ? { lines, text, fatal: "bad-section" } : { lines, text };
}

/** Every line, even those after a fatal one. */
export function readUnitLines(content: Buffer): UnitLine[] {
  const unitLines: UnitLine[] = [];
  let lines: Line[] = [];
  let text = "";
  let tooLong = false;
  let markSeen = false;
  const finish = (): void => {
    unitLines.push(tooLong ? { lines, text: "", fatal: "too-long" } : judged(lines, text));
    [lines, text, tooLong] = [[], "", false];
  };
  for (let line of splitLines(content)) {
    if (line.end - line.start >= lineLimit) {
      lines.push(line);
      tooLong = true;
      finish();
      continue;
    }
    let piece = content.toString("latin1", line.start, line.end);
    if (/^[ \t]*[#;]/.test(piece)) continue;
    if (!markSeen && piece.startsWith(byteOrderMark)) {
      markSeen = true;
      piece = piece.slice(byteOrderMark.length);
      line = { ...line, start: line.start + byteOrderMark.length };
    }
    lines.push(line);
    tooLong ||= text.length + piece.length > lineLimit;
    const continues = endsInEscape(piece);
    if (!tooLong) text += continues ? `${piece.slice(0, -1)} ` : piece;
    if (!continues) finish();
  }
  if (lines.length > 0) finish();
  return unitLines;
}

export function splitDirective(text: string): { key: string; value: string } | undefined {
  const equals = text.indexOf("=");
  return equals < 0 ? undefined : { key: stripped(text.slice(0, equals)), value: stripped(text.slice(equals + 1)) };
}

/** The assignments that systemd gets to see. */
export function readDirectives(content: Buffer): Directive[] {
  const directives: Directive[] = [];
  let section: string | undefined;
  for (const { lines, text, fatal } of readUnitLines(content)) {
    if (fatal) break;
    const bare = stripped(text);
    const assignment = splitDirective(bare);
    if (bare.startsWith("[")) section = bare.slice(1, -1);
    else if (assignment) directives.push({ section, ...assignment, line: lines[0]!.number });
  }
  return directives;
}
