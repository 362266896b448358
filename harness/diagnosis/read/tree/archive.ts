import type { Readable } from "node:stream";
import { UsageError } from "../../../support/errors.js";
import { eachMember, type Member } from "../../../support/unpack.js";
import { pastLimit, sizeInWords, type Budget, type ReadLimits } from "../limits.js";
import type { TreeEntry, Tree } from "./tree.js";

export interface Archive {
  label: string;
  bytes: number;
  open(): Readable;
}

const longestName = 4096;

/** Undefined if the name climbs out. A leading slash is dropped, as tar drops it. */
function innerName(name: string): string | undefined {
  const parts = name.split("/").filter((part) => part !== "" && part !== ".");
  return parts.includes("..") ? undefined : parts.join("/");
}

function entryOf({ kind, target = "" }: Member): TreeEntry {
  if (kind === "file") return { kind };
  if (kind === "symlink" && target) return { kind, target };
  const inner = kind === "hardlink" && innerName(target);
  return inner ? { kind, target: inner } : { kind: "special" };
}

function scan(archive: Archive, limits: ReadLimits, visit: (member: Member) => Promise<void>): Promise<void> {
  function checkSize(bytes: number): void {
    if (bytes > limits.archiveBytes) {
      throw pastLimit(archive.label, `it holds more than ${sizeInWords(limits.archiveBytes)}`);
    }
    if (bytes > limits.fileBytes && bytes > archive.bytes * limits.expansion) {
      throw pastLimit(archive.label, `it unpacks to more than ${limits.expansion} times its size`);
    }
  }
  checkSize(archive.bytes);
  return eachMember(archive.open(), archive.label, { zipBytes: limits.zipBytes, checkSize }, visit);
}

/** The first pass keeps what is `likelyWanted`, and anything else takes another pass. */
export async function archiveTree(
  archive: Archive,
  budget: Budget,
  likelyWanted: (name: string) => boolean,
): Promise<Tree> {
  const { label } = archive;
  const { limits } = budget;
  const entries = new Map<string, TreeEntry>();
  const contents = new Map<string, Buffer>();
  const sourceOf = (name: string): string => `${label}: ${name}`;

  async function keep(name: string, member: Member): Promise<void> {
    const content = await member.read(limits.fileBytes);
    budget.spend(sourceOf(name), content?.length ?? Infinity);
    if (contents.get(name)?.equals(content!) === false) {
      throw new UsageError(`${sourceOf(name)}: the archive has two different files of this name. Pack it afresh.`);
    }
    contents.set(name, content!);
  }

  let count = 0;
  let nameBytes = 0;
  let climbers = 0;
  await scan(archive, limits, async (member) => {
    if (++count > limits.entries) throw pastLimit(label, `it has over ${limits.entries} entries`);
    const length = member.name.length + (member.target?.length ?? 0);
    if (length > 2 * longestName || (nameBytes += length) > limits.readBytes) {
      throw pastLimit(label, "the names in it are longer than a file system's");
    }
    const name = innerName(member.name);
    if (name === undefined) climbers++;
    if (!name || member.kind === "folder") return;
    entries.set(name, entryOf(member));
    if (member.kind === "file" && likelyWanted(name)) await keep(name, member);
  });

  async function read(names: string[]): Promise<Map<string, Buffer>> {
    const missing = new Set(names.filter((name) => !contents.has(name)));
    if (missing.size === 0) return contents;
    await scan(archive, limits, async (member) => {
      const name = innerName(member.name) ?? "";
      if (member.kind === "file" && missing.has(name)) await keep(name, member);
    });
    return contents;
  }
  const skipped = climbers > 0 ? [`${label}: paths that leave the archive (${climbers})`] : [];
  return { label, entries, skipped, sourceOf, read };
}
