import { buffer } from "node:stream/consumers";
import { pack, type Header } from "tar-stream";

export type TarEntry = Partial<Header> & { name: string; content?: Buffer };

/** Times are fixed, so that the same entries always give the same digest. */
export function tarOf(entries: readonly TarEntry[]): Promise<Buffer> {
  const archive = pack();
  for (const { content = Buffer.alloc(0), ...headers } of entries) {
    archive.entry({ mtime: new Date(0), mode: 0o755, ...headers }, content);
  }
  archive.finalize();
  return buffer(archive);
}
