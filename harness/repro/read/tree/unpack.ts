import { spawn } from "node:child_process";
import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { UsageError } from "../../../errors.js";
import { pastLimit, sizeInWords, type Limits } from "../limits.js";

export interface Archive {
  path: string;
  packing: "tar" | "gzip" | "xz";
  bytes: number;
}

const otherPackings = { zip: "504b0304", bzip2: "425a68", zstd: "28b52ffd", "7z": "377abcaf271c" };

/** Told by content. Undefined if the file is no archive. */
export async function packingOf(path: string): Promise<Archive["packing"] | undefined> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(512), 0, 512, 0).finally(() => file.close());
  const magic = buffer.toString("hex", 0, 6);
  if (/^ustar(\0| {2}\0)/.test(buffer.toString("latin1", 257, 265))) return "tar";
  if (magic.startsWith("1f8b")) return "gzip";
  if (magic === "fd377a585a00") return "xz";
  const other = Object.entries(otherPackings).find(([, start]) => magic.startsWith(start));
  if (other) throw new UsageError(`${path}: it is packed with ${other[0]}. Unpack it, and give the folder.`);
  return undefined;
}

async function* throughXz(path: string): AsyncGenerator<Buffer> {
  const file = await open(path);
  const xz = spawn("xz", ["--decompress", "--stdout", "--memlimit=1GiB"], { stdio: [file.fd, "pipe", "ignore"] });
  const ended = new Promise<number | null | Error>((resolve) => xz.once("error", resolve).once("close", resolve));
  try {
    yield* xz.stdout!;
    const outcome = await ended;
    if (outcome instanceof Error) {
      throw new UsageError(`${path}: reading it needs the xz program. Install xz-utils, or give the unpacked folder.`);
    }
    if (outcome !== 0) throw new Error("xz could not unpack it");
  } finally {
    if (xz.pid !== undefined) xz.kill();
    await file.close();
  }
}

function decompressed({ path, packing }: Archive): AsyncIterable<Buffer> {
  if (packing === "xz") return throughXz(path);
  const file = createReadStream(path, { highWaterMark: 2 ** 18 });
  // An error of either stream reaches whoever reads the last.
  return packing === "tar" ? file : pipeline(file, createGunzip({ chunkSize: 2 ** 18 }), () => {});
}

/** Throws if the archive may not unpack to this much. */
export function checkUnpackedSize(archive: Archive, bytes: number, limits: Limits): void {
  if (bytes > limits.archiveBytes) {
    throw pastLimit(archive.path, `it holds more than ${sizeInWords(limits.archiveBytes)}`);
  }
  if (bytes > limits.fileBytes && bytes > archive.bytes * limits.expansion) {
    throw pastLimit(archive.path, `it unpacks to more than ${limits.expansion} times its size`);
  }
}

/** The bytes of the tar inside. */
export async function* unpack(archive: Archive, limits: Limits): AsyncGenerator<Buffer> {
  checkUnpackedSize(archive, archive.bytes, limits);
  let bytes = 0;
  for await (const chunk of decompressed(archive)) {
    checkUnpackedSize(archive, (bytes += chunk.length), limits);
    yield chunk;
  }
}
