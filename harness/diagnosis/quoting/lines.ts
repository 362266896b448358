import { isUtf8 } from "node:buffer";

/** A longer line is never put in a diff, since nobody could review it. */
export const longLine = 16 * 1024;
/** Longer files and lines are never turned into strings whole. systemd reads no longer line of a unit. */
export const longestText = 1024 * 1024;

interface FileText {
  text: string;
  encoding: "utf8" | "latin1";
}

/** Lines as `patch` counts them, each with its end. Nothing is copied. */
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
export function fileTextOf(bytes: Buffer): FileText {
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  return { text: bytes.toString(encoding), encoding };
}

/** A short file whole. Of a long one, the ends of each line and the surroundings of its first at signs, where logins are. */
export function tellingParts(content: Buffer): string[] {
  if (content.length <= longestText) return [fileTextOf(content).text];
  return linesOf(content).flatMap((line) => {
    const reach = 2048;
    const parts = [line.subarray(0, longLine), line.subarray(-reach)];
    for (let at = line.indexOf("@"); at >= 0 && parts.length < 100; at = line.indexOf("@", at + reach / 2)) {
      parts.push(line.subarray(Math.max(0, at - reach), at + reach));
    }
    return parts.map((part) => fileTextOf(part).text);
  });
}
