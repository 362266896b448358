import { UsageError } from "../support/errors.js";

/** The offsets of a part of a text. `end` is the first one past it. */
export interface Span {
  start: number;
  end: number;
}

/** Offsets in a file: the text is start..end, and its line end is end..next. */
export interface Line {
  number: number;
  start: number;
  end: number;
  next: number;
}

const mostLines = 500_000;
const lineEnds = [0x0a, 0x0d, 0x00];

/** Splits as systemd does, with no copy: a line ends at a run of LF, CR and NUL that has each at most once, NUL last. */
export function splitLines(content: Buffer, wanted = Infinity): Line[] {
  const lines: Line[] = [];
  const upcoming = lineEnds.map(() => -1);
  for (let start = 0; start < content.length && lines.length < wanted;) {
    if (lines.length === mostLines)
      throw new UsageError(`A file has over ${mostLines} lines, which no setting needs. Take it out of the input.`);
    lineEnds.forEach((byte, kind) => {
      if (upcoming[kind]! >= start) return;
      const found = content.indexOf(byte, start);
      upcoming[kind] = found < 0 ? content.length : found;
    });
    const end = Math.min(...upcoming);
    const seen: number[] = [];
    let next = end;
    while (lineEnds.includes(content[next]!) && !seen.includes(content[next]!) && !seen.includes(0))
      seen.push(content[next++]!);
    lines.push({ number: lines.length + 1, start, end, next });
    start = next;
  }
  return lines;
}

/** The line that holds an offset. */
export function lineAt(lines: readonly Line[], offset: number): Line {
  let [low, high] = [0, lines.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (lines[middle]!.next <= offset) low = middle + 1;
    else high = middle;
  }
  return lines[low]!;
}

/** The number of the line that holds an offset, which is 1 in an empty file. */
export function lineNumberAt(content: Buffer, offset: number): number {
  return content.length > 0 ? lineAt(splitLines(content), offset).number : 1;
}
