import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { tarStream } from "../../support/libraries.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { tarEntries } from "./tar-file.js";

// A stored format: docs/reference/images.md describes it. Fields may be added, but every later release must read version 1.
const formatVersion = 1;
const entryName = "pullrig-images.json";
const largestIndexBytes = 2 ** 20;
export const tarEndBytes = 1024;

const ourTag = z.string().regex(/^pullrig\/[\w.-]+:\w+$/);
const indexSchema = z.object({
  architecture: z.string(),
  images: z.array(z.object({ tag: ourTag, aliases: z.array(ourTag) })).min(1),
});

export type SavedIndex = z.infer<typeof indexSchema>;

/** The index as a tar entry, for the engine's own entries to follow. */
export async function indexEntry(index: SavedIndex): Promise<Buffer> {
  const tar = tarStream().pack();
  tar.entry({ name: entryName }, `${JSON.stringify({ formatVersion, ...index }, null, 2)}\n`);
  tar.finalize();
  return (await buffer(tar as AsyncIterable<Buffer>)).subarray(0, -tarEndBytes);
}

async function firstEntry(path: string): Promise<unknown> {
  for await (const { header, contents } of tarEntries(path)) {
    if (header.name !== entryName || (header.size ?? 0) > largestIndexBytes) break;
    return JSON.parse((await buffer(contents)).toString());
  }
  return undefined;
}

/** Reads only the start of the file, so that a wrong one is refused at once. */
export async function readIndex(path: string): Promise<SavedIndex> {
  const json = await firstEntry(path).catch((error: NodeJS.ErrnoException) => {
    if (error.syscall) throw new UsageError(`Cannot read ${path} (${messageOf(error)}). Check the path.`);
  });
  const version = z.object({ formatVersion: z.number() }).safeParse(json).data?.formatVersion;
  if (version !== undefined && version > formatVersion) {
    throw new UsageError(`${path} is in format ${version}, from a later pullrig. Upgrade pullrig to load it.`);
  }
  const index = indexSchema.safeParse(json).data;
  if (index && version === formatVersion) return index;
  throw new UsageError(
    `${path} is not a file of pullrig's images. Make one with "pullrig images save FILE". For your own images, use "pullrig images add".`,
  );
}
