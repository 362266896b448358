import { isUtf8 } from "node:buffer";
import { asUtf8 as anyAsUtf8, utf16Order } from "../../read/text.js";

/** A physical line, by its place in the file's bytes. */
export interface Line {
  number: number;
  start: number;
  /** Where its line ending begins, and where the next line does. */
  end: number;
  next: number;
}

const [lineFeed, carriageReturn] = [10, 13];

export function* linesOf(content: Buffer): Generator<Line> {
  const find = (byte: number, from: number): number => {
    const found = content.indexOf(byte, from);
    return found < 0 ? content.length : found;
  };
  let [feed, carriage] = [-1, -1];
  for (let start = 0, number = 1; start < content.length; number++) {
    if (feed < start) feed = find(lineFeed, start);
    if (carriage < start) carriage = find(carriageReturn, start);
    const end = Math.min(feed, carriage);
    const next = Math.min(content.length, end + (feed === carriage + 1 ? 2 : 1));
    yield { number, start, end, next };
    start = next;
  }
}

/** The same buffer, unless it is UTF-16. */
export function asUtf8(content: Buffer): Buffer {
  return utf16Order(content) ? anyAsUtf8(content) : content;
}

/** Text that is not UTF-8 is taken for Windows-1252, as far as its quotes and spaces go. */
export function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(/[\x91-\x94]/g, (quote) => "‘’“”".charAt(quote.charCodeAt(0) - 0x91));
}

export const curlyQuotes = /[“”„‟″‘’‚‛«»]/;
export const oddSpaces = /[\u00A0\u2000-\u200B\u202F\u2060\u3000]/;

/** Undoes what a word processor or a web page does to pasted text. */
export function plainText(text: string): string {
  return text
    .replace(/[“”„‟″«»]/g, '"')
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[\uFEFF\u200B\u2060]/g, "")
    .replace(new RegExp(oddSpaces, "g"), " ");
}
