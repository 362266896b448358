import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import type { Redactor } from "../formats/secrets/redactor.js";

/** What marks a secret may stand this many lines above it, as the first line of a private key does. */
const contextLines = 200;
const longestHeld = 1024 ** 2;
const mayBeWrappedBase64 = /^[\w+/-]{60,}$/;

/** Shows a command's output line by line as it comes, with secrets masked as they would be in the whole. */
export function showLive(output: Readable, redactor: Redactor, show: (line: string) => void): void {
  const decoder = new StringDecoder();
  let shown: string[] = [];
  let held = "";

  function release(lines: string[]): void {
    if (lines.length === 0) return;
    const masked = (some: string[]): string[] => (some.length > 0 ? redactor.redact(some.join("\n")).split("\n") : []);
    const [before, after] = [masked(shown), masked([...shown, ...lines])];
    const firstNew = after.findIndex((line, index) => line !== before[index]);
    if (firstNew >= 0) after.slice(firstNew).forEach((line) => show(line));
    shown = [...shown, ...lines].slice(-contextLines);
  }

  output.on("data", (chunk: Buffer) => {
    // A progress bar ends its lines with a bare carriage return.
    const lines = (held + decoder.write(chunk)).split(/\r\n|\n|\r(?!$)/);
    // A secret can be known in base64 only once all of its lines are there.
    const whole = lines.slice(0, -1).findLastIndex((line) => !mayBeWrappedBase64.test(line)) + 1;
    release(lines.slice(0, whole));
    held = lines.slice(whole).join("\n");
    if (held.length <= longestHeld) return;
    show(`(${held.length} characters without a break are not shown)`);
    held = "";
  });
  output.on("end", () => release(held ? held.replace(/[\r\n]$/, "").split("\n") : []));
}
