// A paste as lines, with what the screen and the mail did to all of them undone.
import { pagerStatus, quoteMarks, withoutColours } from "../../../formats/terminal.js";
import { decodeText, plainSpaces } from "../../../formats/text.js";
import { isProse, isStatement } from "./line-kinds.js";
import { plainPrompt } from "./prompt.js";

export interface PastedLine {
  number: number;
  /** Without colours and a mail's quote marks. It keeps a carriage return. */
  raw: string;
  /** Its start with plain spaces, for telling what it is. The whole can be hundreds of megabytes. */
  text: string;
  quoteDepth: number;
}

/** A terminal that keeps a log can write the time before each line. */
const recordedTime = /^\[[\d/ T-]{0,11}\d\d:\d\d:\d\d[\d.]{0,7}\] /;
/** In a chat, a fence shares its line with the text. */
const gluedFence = /^```(?=\S*[[=#])|(?<=[^\s`])```(?=\r?$)/g;
const usualWidths = [80, 100, 120, 132];

export function withRaw(line: Omit<PastedLine, "raw" | "text">, raw: string): PastedLine {
  return { ...line, raw, text: plainSpaces(raw.slice(0, 4096)).trimEnd() };
}

export function pastedLines(content: Buffer, most: number): PastedLine[] {
  const text = decodeText(content).replace(/\cZ$/, "");
  return text.split(text.includes("\n") ? "\n" : "\r", most).map((coloured, index) => {
    const line = withoutColours(coloured).replace(recordedTime, "").replace(gluedFence, "");
    const marks = quoteMarks(line);
    return withRaw({ number: index + 1, quoteDepth: marks.split(">").length - 1 }, line.slice(marks.length));
  });
}

export function hasOpenQuote(text: string): boolean {
  return text.split('"').length % 2 === 0;
}

/** Whether the next line makes sense only as the rest of this one. */
export function runsOn(text: string, next: string): boolean {
  if (next === "" || /(\\|=\s*\[.*[[,]|=\s*\[)$|^[\w+/]+$/.test(text) || plainPrompt(next) || pagerStatus(next))
    return false;
  if (hasOpenQuote(text) && hasOpenQuote(next)) return !/^\s*(Environment|#)/.test(next);
  return !isStatement(next) && !/^\s\s|^```/.test(next) && (text.startsWith("#") || !isProse(next));
}

/**
 * Joins the lines that a terminal folded at its width, which no line then exceeds. One longest line proves nothing by
 * itself: the width must be a usual one, or recur, or fall inside a quoted word.
 */
export function unfolded(lines: readonly PastedLine[]): PastedLine[] {
  const width = lines.reduce((most, { text }) => (isProse(text) ? most : Math.max(most, text.length)), 0);
  const nextText = (index: number): string => lines[index + 1]?.text ?? "";
  const folds = lines.flatMap(({ text }, index) =>
    text.length === width && runsOn(text, nextText(index)) ? index : [],
  );
  const splitsWord = (index: number): boolean =>
    hasOpenQuote(lines[index]!.text) && /[\w.]$/.test(lines[index]!.text) && /^[\w.]/.test(nextText(index));
  const isCertain = usualWidths.includes(width) || folds.length > 1 || folds.some(splitsWord);
  if (width < 40 || !isCertain) return [...lines];

  const continued = new Set(folds);
  const joined: PastedLine[] = [];
  for (const [index, line] of lines.entries()) {
    const start = continued.has(index - 1) ? joined.pop() : undefined;
    joined.push(start ? withRaw(start, start.raw.trimEnd() + line.raw) : line);
    // The rest of a quoted value can look like a statement of its own.
    if (start && line.text.length === width && hasOpenQuote(joined.at(-1)!.text)) continued.add(index);
  }
  return joined;
}
