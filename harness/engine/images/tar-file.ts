import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import type { Header } from "tar-stream";
import { tarStream } from "../../support/libraries.js";

export interface StreamedEntry {
  header: Header;
  contents: AsyncIterable<Buffer>;
}

async function isGzipped(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  return buffer.toString("hex") === "1f8b";
}

/** The entries of a tar file, gzipped or not. Nothing is written to disk, so their names can do no harm. */
export async function* tarEntries(path: string): AsyncGenerator<StreamedEntry> {
  const gunzip = (await isGzipped(path)) ? [createGunzip()] : [];
  const entries = tarStream().extract();
  const streams = [createReadStream(path), ...gunzip, entries as unknown as NodeJS.WritableStream];
  // An error in any of the streams ends the loop below.
  pipeline(streams, () => {});
  for await (const entry of entries) {
    yield { header: entry.header, contents: entry as AsyncIterable<Buffer> };
    entry.resume();
  }
}
