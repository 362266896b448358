// Text for recognising and following a file. What reaches the lab is the bytes, never this.
import { asUtf8, plainSpaces } from "../../formats/text.js";

const longestLine = 4096;

/** Each line with its line end, as a view of the same bytes. */
export function* byteLines(bytes: Buffer): Generator<Buffer> {
  const lineEnd = bytes.includes("\n") ? 0x0a : 0x0d;
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(lineEnd, start) + 1 || bytes.length;
    yield bytes.subarray(start, end);
    start = end;
  }
}

/** The start of a line, since the whole can be hundreds of megabytes. */
export function lineStart(line: Buffer): string {
  return plainSpaces(line.toString("utf8", 0, longestLine)).trimEnd();
}

/** The trimmed starts of a file's first lines. */
export function skim(bytes: Buffer): string[] {
  const lines: string[] = [];
  for (const line of byteLines(asUtf8(bytes))) if (lines.push(lineStart(line).trimStart()) === 50_000) break;
  return lines;
}

export function setsProxy(bytes: Buffer): boolean {
  return skim(bytes).some((line) => !/^[#;]/.test(line) && /(https?|all|no)_proxy/i.test(line));
}

export function isFence(line: string): boolean {
  return /^\s*(```|~~~)/.test(line);
}

const prompt =
  /^(?:\([\w.-]+\) )?(?:\[[\w.-]+@[^\]]{1,200}\] ?[$#]|[\w.-]+@[\w.-]+[: ][^$#%=]{0,200}[$#%]|PS [^>]{1,200}>|[$%❯]|#(?= (?:sudo )?(?:systemctl cat|juju) ))(?: +|$)/;

/** What follows a shell's prompt, if the line starts with one. */
export function typedCommand(line: string): string | undefined {
  const found = prompt.exec(line);
  return found ? line.slice(found[0].length) : undefined;
}
