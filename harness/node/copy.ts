import {
  closeSync,
  constants,
  createReadStream,
  fstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
} from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { pieceBytes } from "../support/content.js";
import { UsageError } from "../support/errors.js";
import type { Redactor } from "../formats/secrets/redactor.js";
import type { WrittenFile } from "../evidence/results.js";
import type { TarEntry } from "../support/tar-of.js";
import { changePath, describeFile, requireAbsolute, searchedBytes, writeFile } from "./files.js";
import type { Machine } from "./machine.js";

/** Of one copy. The results give the rest as one sum. */
const listedFiles = 200;

// Folders stay out of the tar, which would give its modes to those that exist, and replace a link such as /lib.
const makeFolders = `perl -0ne 'chomp; ($mode, $path) = split / /, $_, 2;
  -d $path or mkdir($path) && chmod($mode, $path) or die "$path: $!\\n"'`;
// As in writeFile, a file that exists is written in place: it may be a mount, as /etc/hosts is, or a link.
const unpack = "tar -xf - --absolute-names --overwrite --dereference --same-permissions --no-same-owner --touch";

interface CopyPlan {
  /** Each before those inside it. */
  folders: { to: string; mode: number }[];
  leaves: { from: string; to: string; isLink: boolean }[];
}

async function walk(folder: string, target: string, tree: CopyPlan = { folders: [], leaves: [] }): Promise<CopyPlan> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const [from, to] = [join(folder, entry.name), posix.join(target, entry.name)];
    if (entry.isDirectory()) {
      tree.folders.push({ to, mode: (await stat(from)).mode & 0o777 });
      await walk(from, to, tree);
    } else if (entry.isFile() || entry.isSymbolicLink()) {
      tree.leaves.push({ from, to, isLink: entry.isSymbolicLink() });
    } else {
      throw new UsageError(`${from} is a socket, a pipe or a device, and cannot be copied. Move it out of the folder.`);
    }
  }
  return tree;
}

/** Reads a small file whole, and the start of a large one. For small files, waiting on a thread would cost the most. */
function readStart(path: string): { start: Buffer; size: number; mode: number } {
  const file = openSync(path, "r");
  try {
    const { size, mode } = fstatSync(file);
    const room = Buffer.allocUnsafe(Math.min(size, searchedBytes));
    // Files such as those of /proc give their size as 0.
    const start = size === 0 ? readFileSync(file) : room.subarray(0, readSync(file, room));
    return { start, size: size > searchedBytes ? size : start.length, mode: mode & 0o777 };
  } finally {
    closeSync(file);
  }
}

async function* readExactly(path: string, size: number): AsyncGenerator<Buffer> {
  const stream = createReadStream(path, { end: size - 1, highWaterMark: pieceBytes });
  yield* stream;
  if (stream.bytesRead < size)
    throw new UsageError(`${path} shrank while it was being copied. Copy it once it is whole.`);
}

async function copyFolder(
  machine: Machine,
  folder: string,
  target: string,
  redactor: Redactor,
): Promise<WrittenFile[]> {
  const { folders, leaves } = await walk(folder, target);
  const listed: WrittenFile[] = [];
  const unlisted = { files: 0, bytes: 0 };
  function* entries(): Generator<TarEntry> {
    for (const { from, to, isLink } of leaves) {
      if (isLink) {
        yield { name: to, type: "symlink", linkname: readlinkSync(from) };
        continue;
      }
      const { start, size, mode } = readStart(from);
      const written = describeFile(machine, to, start, size, redactor);
      if (listed.length < listedFiles) listed.push(written);
      else Object.assign(unlisted, { files: unlisted.files + 1, bytes: unlisted.bytes + size });
      const content = start.length === size ? start : readExactly(from, size);
      // tar-stream takes a bare mode of 0 for none, so the file's type goes with it.
      yield { name: to, mode: constants.S_IFREG | mode, size, content };
    }
  }
  const inside = posix.join(target, "/");
  await changePath(
    machine,
    inside,
    makeFolders,
    "",
    folders.map(({ to, mode }) => `${mode} ${to}\0`),
  );
  const { tarOf } = await import("../support/tar-of.js");
  await changePath(machine, inside, unpack, "", tarOf(entries()));
  if (unlisted.files === 0) return listed;
  const path = `${inside}… (${unlisted.files} more)`;
  return [...listed, { node: machine.name, path, bytes: unlisted.bytes, excerpt: "", truncated: true }];
}

/** Copies a local file, or a folder's contents, with their modes. Links inside a folder stay links. */
export async function copyFiles(
  machine: Machine,
  from: string,
  to: string,
  redactor: Redactor,
): Promise<WrittenFile[]> {
  requireAbsolute(to);
  const source = await stat(from).catch(() => {
    throw new UsageError(
      `There is no ${from} to copy. For a file beside the scenario, pass new URL("./name", import.meta.url).`,
    );
  });
  if (source.isDirectory()) return copyFolder(machine, from, to, redactor);
  return [await writeFile(machine, to, createReadStream(from), { mode: source.mode & 0o777 }, redactor)];
}
