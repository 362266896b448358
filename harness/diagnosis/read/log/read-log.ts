import { createReadStream } from "node:fs";
import { messageOf, UsageError } from "../../../support/errors.js";
import { formatBytes } from "../../../evidence/excerpt.js";
import { decodeText } from "../../../formats/text.js";
import { eachMember, headBytes, isMacMetadata } from "../../../support/unpack.js";

/** This limit counts the bytes after decompression. */
const largestLog = 256 * 1024 ** 2;

const reasons: Record<string, string> = {
  ENOENT: "there is no such file. Check the path",
  EISDIR: "it is a folder. Name a log file in it",
};

/** The text of a log: plain, compressed, or alone in an archive. `-` is standard input. */
export async function readLog(path: string, limit = largestLog): Promise<string> {
  const label = path === "-" ? "standard input" : path;
  const refusal = (reason: string): UsageError => new UsageError(`Cannot read ${label} as a log: ${reason}.`);
  const tooLarge = refusal(`it is over ${formatBytes(limit)}. Give a part of it, by tail or grep`);
  function checkSize(bytes: number): void {
    if (bytes > limit) throw tooLarge;
  }

  let bytes: Buffer | undefined;
  const source = path === "-" ? process.stdin : createReadStream(path);
  await eachMember(source, label, { zipBytes: limit, checkSize }, async (member) => {
    if (member.kind !== "file" || isMacMetadata(member.name)) return;
    if (bytes) throw refusal("it is an archive of several files. Unpack it, and give the log");
    bytes = await member.read(limit);
    if (!bytes) throw tooLarge;
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.syscall ? refusal(reasons[error.code ?? ""] ?? messageOf(error)) : error;
  });

  // A log that was rotated under its writer starts with NULs.
  const text = decodeText(bytes ?? Buffer.alloc(0)).replace(/^\0+/, "");
  if (text.slice(0, headBytes).includes("\0"))
    throw refusal("it is not text. Save it as UTF-8, or print a binary journal with `journalctl --file`");
  return text;
}
