import { isUtf8 } from "node:buffer";
import type { Span } from "./lines.js";

// The parsers hold text as "bytes": a string with one character for each byte, so that offsets are the file's.

export const byteOrderMark = "\xef\xbb\xbf";

export function decoded(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

export function encoded(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** systemd also refuses Unicode's non-characters. */
export function isCleanUtf8(bytes: string): boolean {
  return isUtf8(Buffer.from(bytes, "latin1")) && !/\p{Noncharacter_Code_Point}/u.test(decoded(bytes));
}

export function isBlank(character: string | undefined): boolean {
  return character === " " || character === "\t" || character === "\n" || character === "\r";
}

/** Unlike trim(), it leaves a non-breaking space, as systemd does. */
export function stripped(bytes: string): string {
  let [start, end] = [0, bytes.length];
  while (isBlank(bytes[start])) start++;
  while (end > start && isBlank(bytes[end - 1])) end--;
  return bytes.slice(start, end);
}

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

/** `bytes` take the span's place. */
export interface Splice extends Span {
  bytes: string;
}

export function spliced(content: Buffer, splices: readonly Splice[]): Buffer {
  const pieces: Buffer[] = [];
  let at = 0;
  for (const { start, end, bytes } of splices.toSorted(
    (one, other) => one.start - other.start || one.end - other.end,
  )) {
    pieces.push(content.subarray(at, start), Buffer.from(bytes, "latin1"));
    at = Math.max(at, end);
  }
  return Buffer.concat([...pieces, content.subarray(at)]);
}

/** A byte as C, git and printf escape it. */
export function octalEscape(byte: string): string {
  return `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
}
