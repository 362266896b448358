import { pipeline } from "node:stream/promises";
import { pack, type Header, type Pack } from "tar-stream";

/** Content that is not a Buffer needs a `size`. */
export type TarEntry = Partial<Header> & { name: string; content?: Buffer | AsyncIterable<Uint8Array> };

function add(archive: Pack, { content = Buffer.alloc(0), ...given }: TarEntry): Promise<void> {
  const header = { mtime: new Date(0), mode: 0o755, ...given };
  if (!Buffer.isBuffer(content)) return pipeline(content, archive.entry(header) as unknown as NodeJS.WritableStream);
  return new Promise((resolve, reject) => {
    archive.entry(header, content, (error) => (error ? reject(error) : resolve())).on("error", reject);
  });
}

/** Takes each entry only when the reader is ready for it. Times are fixed, so the same entries give the same digest. */
export async function* tarOf(entries: Iterable<TarEntry>): AsyncGenerator<Buffer> {
  const archive = pack();
  const fill = async (): Promise<void> => {
    for (const entry of entries) await add(archive, entry);
    archive.finalize();
  };
  fill().catch((error: Error) => archive.destroy(error));
  yield* archive as AsyncIterable<Buffer>;
}
