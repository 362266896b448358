import { Readable } from "node:stream";
import { extract, type Header } from "tar-stream";
import { messageOf, UsageError } from "../../../errors.js";
import { Budget, pastLimit, type Limits } from "../limits.js";
import type { Entry, Tree } from "./tree.js";
import { checkUnpackedSize, unpack, type Archive } from "./unpack.js";

const longestName = 4096;

/** Undefined if the name climbs out. A leading slash is dropped, as tar drops it. */
function innerName(name: string): string | undefined {
  const parts = name.split("/").filter((part) => part !== "" && part !== ".");
  return parts.includes("..") ? undefined : parts.join("/");
}

function entryOf({ type, linkname }: Header): Entry {
  if (type === "file" || type === "contiguous-file") return { kind: "file" };
  if (type === "symlink" && linkname) return { kind: "symlink", target: linkname };
  const target = type === "link" && linkname && innerName(linkname);
  return target ? { kind: "hardlink", target } : { kind: "special" };
}

/** Streams the archive once. `visit` returns a function to be given the entry's content, if it wants it. */
async function scan(
  archive: Archive,
  limits: Limits,
  visit: (header: Header) => ((content: Buffer) => void) | undefined,
): Promise<void> {
  const tar = extract();
  const bytes = Readable.from(unpack(archive, limits), { objectMode: false });
  bytes.on("error", (error) => tar.destroy(error)).pipe(tar as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of tar) {
      if (entry.header.type === "directory") {
        visit(entry.header);
        continue;
      }
      checkUnpackedSize(archive, entry.offset + entry.header.size, limits);
      const keep = visit(entry.header);
      const content = Buffer.alloc(keep ? entry.header.size : 0);
      let filled = 0;
      for await (const chunk of entry) if (keep) filled += (chunk as Buffer).copy(content, filled);
      keep?.(content);
    }
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(
      `${archive.path}: it is cut short, damaged or no tar (${messageOf(error)}). Ask for it again.`,
    );
  } finally {
    bytes.destroy();
  }
}

/** Nothing is written to disk. The first pass keeps what is `likelyWanted`, and anything else takes another pass. */
export async function archiveTree(
  archive: Archive,
  limits: Limits,
  likelyWanted: (name: string) => boolean,
): Promise<Tree> {
  const entries = new Map<string, Entry>();
  const contents = new Map<string, Buffer>();
  const budget = new Budget(limits);
  const sourceOf = (name: string): string => `${archive.path}: ${name}`;

  function keeper(name: string, { size }: Header): (content: Buffer) => void {
    budget.spend(sourceOf(name), size);
    return (content) => {
      if (contents.get(name)?.equals(content) === false) {
        throw new UsageError(`${sourceOf(name)}: the archive has two different files of this name. Pack it afresh.`);
      }
      contents.set(name, content);
    };
  }

  let count = 0;
  let nameBytes = 0;
  let climbers = 0;
  await scan(archive, limits, (header) => {
    if (++count > limits.entries) throw pastLimit(archive.path, `it has over ${limits.entries} entries`);
    const length = header.name.length + (header.linkname?.length ?? 0);
    if (length > 2 * longestName || (nameBytes += length) > limits.readBytes) {
      throw pastLimit(archive.path, "the names in it are longer than a file system's");
    }
    const name = innerName(header.name);
    if (name === undefined) climbers++;
    if (!name || header.type === "directory") return undefined;
    const entry = entryOf(header);
    entries.set(name, entry);
    return entry.kind === "file" && likelyWanted(name) ? keeper(name, header) : undefined;
  });

  async function read(names: string[]): Promise<Map<string, Buffer>> {
    const missing = new Set(names.filter((name) => !contents.has(name)));
    if (missing.size === 0) return contents;
    await scan(archive, limits, (header) => {
      const name = innerName(header.name) ?? "";
      return missing.has(name) && entryOf(header).kind === "file" ? keeper(name, header) : undefined;
    });
    return contents;
  }
  const skipped = climbers > 0 ? [`${archive.path}: paths that leave the archive (${climbers})`] : [];
  return { label: archive.path, entries, skipped, sourceOf, read };
}
