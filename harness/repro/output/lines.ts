import { isUtf8 } from "node:buffer";

/** Longer lines are never turned into strings whole. */
export const longLine = 16 * 1024;

export interface FileText {
  text: string;
  encoding: "utf8" | "latin1";
}

/** Views into the content, each with its line end. Nothing is copied. */
export function linesOf(content: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < content.length;) {
    const end = content.indexOf("\n", start) + 1 || content.length;
    lines.push(content.subarray(start, end));
    start = end;
  }
  return lines;
}

/** A text from which the same bytes can be made again. */
export function textOf(bytes: Buffer): FileText {
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  return { text: bytes.toString(encoding), encoding };
}

function utf16Order(content: Buffer): "little" | "big" | undefined {
  if (content.length < 2) return undefined;
  const [first, second] = content;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "little";
  return (first === 0xfe && second === 0xff) || (first === 0 && second !== 0) ? "big" : undefined;
}

export function isUtf16(content: Buffer): boolean {
  return utf16Order(content) !== undefined;
}

/** The content as a person would see it in an editor: UTF-16 becomes UTF-8, and the rest stays. */
export function readable(content: Buffer): Buffer {
  if (!isUtf16(content)) return content;
  const units = Buffer.from(content.subarray(0, content.length - (content.length % 2)));
  return Buffer.from((utf16Order(content) === "big" ? units.swap16() : units).toString("utf16le"));
}

/** The call that turns a text back into the UTF-16 of this content, to follow `Buffer.from(text, "utf16le")`. */
export function byteOrderCall(content: Buffer): string {
  return utf16Order(content) === "big" ? ".swap16()" : "";
}

/** A short line whole. Of a long one, its two ends and the surroundings of its first at signs, where logins are. */
export function tellingParts(line: Buffer): string[] {
  if (line.length <= longLine) return [textOf(line).text];
  const reach = 2048;
  const parts = [line.subarray(0, longLine), line.subarray(-reach)];
  for (let at = line.indexOf("@"); at >= 0 && parts.length < 100; at = line.indexOf("@", at + reach / 2)) {
    parts.push(line.subarray(Math.max(0, at - reach), at + reach));
  }
  return parts.map((part) => textOf(part).text);
}
