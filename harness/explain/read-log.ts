import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { createGunzip } from "node:zlib";
import { messageOf, UsageError } from "../errors.js";
import { formatBytes } from "../evidence/excerpt.js";
import { longestLine } from "./records.js";

/** After decompression. */
const largestLog = 256 * 1024 ** 2;
const headBytes = 512;

const otherFormats: [string, RegExp][] = [
  ["an xz file", /^\xfd7zXZ/],
  ["a zstd file", /^\x28\xb5\x2f\xfd/],
  ["a bzip2 file", /^BZh\d1AY/],
  ["a zip archive", /^PK\p{Cc}{2}/u],
  ["a tar archive", /^[^]{257}ustar[^a-z]/],
  ["a binary journal", /^LPKSHHRH/],
  ["a program, an image or a PDF", /^(\x7fELF|\x89PNG|\xff\xd8\xff|%PDF)/],
];

/** The first bytes, and the stream with them put back. */
async function peek(source: AsyncIterable<Buffer>): Promise<[Buffer, AsyncIterable<Buffer>]> {
  const chunks = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < headBytes) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): AsyncGenerator<Buffer> {
    yield head;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  return [head.subarray(0, headBytes), whole()];
}

function decoderFor(head: Buffer): (chunk: Buffer) => string {
  const mostlyZero = (parity: number): boolean =>
    head.filter((byte, index) => byte === 0 && index % 2 === parity).length > head.length / 4;
  const mark = head.toString("hex", 0, 2);
  const little = mark === "fffe" || (mostlyZero(1) && !mostlyZero(0));
  if (little || mark === "feff" || (mostlyZero(0) && !mostlyZero(1))) {
    const decoder = new TextDecoder(little ? "utf-16le" : "utf-16be");
    return (chunk) => decoder.decode(chunk, { stream: true });
  }
  const decoder = new StringDecoder("utf8");
  return (chunk) => decoder.write(chunk);
}

async function textOf(source: AsyncIterable<Buffer>, limit: number): Promise<string> {
  let [head, bytes] = await peek(source);
  // An error in the pipeline also ends the reading of its last stream, which reports it.
  if (head.toString("hex", 0, 2) === "1f8b")
    [head, bytes] = await peek(pipeline(Readable.from(bytes), createGunzip(), () => undefined));
  const format = otherFormats.find(([, start]) => start.test(head.toString("latin1")))?.[0];
  if (format) throw new Error(`it is ${format}. Give the log as text, plain or gzipped`);

  const decode = decoderFor(head);
  const parts: string[] = [];
  let size = 0;
  let lineLength = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > limit) throw new Error(`it is over ${formatBytes(limit)}. Give a part of it, by tail or grep`);
    const text = decode(chunk);
    const lastBreak = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"));
    if (lastBreak >= 0 || lineLength <= longestLine) parts.push(text);
    lineLength = lastBreak < 0 ? lineLength + text.length : text.length - lastBreak - 1;
  }
  return parts.join("");
}

/** The text of a log, in UTF-8 or UTF-16, plain or gzipped. `-` is standard input. The middle of a huge line is left out. */
export async function readLog(path: string, limit = largestLog): Promise<string> {
  const source = path === "-" ? process.stdin : createReadStream(path);
  try {
    return await textOf(source, limit);
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: "there is no such file. Check the path",
      EISDIR: "it is a folder. Name a log file in it",
      Z_BUF_ERROR: "its gzip data is cut short. Get the file again, or pipe it through zcat",
      Z_DATA_ERROR: "its gzip data is damaged. Get the file again, or pipe it through zcat",
    };
    const reason = reasons[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new UsageError(`Cannot read ${path === "-" ? "standard input" : path} as a log: ${reason}.`);
  } finally {
    source.destroy();
  }
}
