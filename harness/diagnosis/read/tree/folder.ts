import { constants } from "node:fs";
import { open, readdir, readlink } from "node:fs/promises";
import { join, posix } from "node:path";
import { pastLimit, type Budget } from "../limits.js";
import type { TreeEntry, Tree } from "./tree.js";

export async function readRegularFile(path: string, label: string, budget: Budget): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    budget.spend(label, (await file.stat()).size);
    return await file.readFile();
  } finally {
    await file.close();
  }
}

/** Lists a folder. Links are only noted, so the host never follows one. */
export async function folderTree(folder: string, budget: Budget): Promise<Tree> {
  const { limits } = budget;
  const entries = new Map<string, TreeEntry>();
  const skipped: string[] = [];
  const folders = [""];
  for (const parent of folders) {
    const children = await readdir(join(folder, parent), { withFileTypes: true }).catch((error: unknown) => {
      // An unpacked sosreport has closed folders under proc and sys. One that may hold settings is an error.
      if (parent === "" || /(^|\/)(etc|systemd|containerd)(\/|$)/.test(parent)) throw error;
      skipped.push(`${join(folder, parent)}: the folder cannot be listed`);
      return [];
    });
    for (const child of children) {
      const name = posix.join(parent, child.name);
      if (child.isDirectory()) folders.push(name);
      else if (child.isSymbolicLink())
        entries.set(name, { kind: "symlink", target: await readlink(join(folder, name)) });
      else entries.set(name, { kind: child.isFile() ? "file" : "special" });
    }
    if (entries.size + folders.length > limits.entries)
      throw pastLimit(folder, `it has over ${limits.entries} entries`);
  }

  const contents = new Map<string, Buffer>();
  const sourceOf = (name: string): string => join(folder, name);
  async function read(names: string[]): Promise<Map<string, Buffer>> {
    for (const name of names) {
      if (!contents.has(name)) contents.set(name, await readRegularFile(sourceOf(name), sourceOf(name), budget));
    }
    return contents;
  }
  return { label: folder, entries, skipped, sourceOf, read };
}
