import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** The stamp of a path that is not there, or cannot be read. */
export const noStamp = "";

/** Whether a change of something with this name, inside a watched folder, is no edit of the user's. */
export function isNeverEdited(name: string): boolean {
  return name === "node_modules" || name === ".git" || /\.sw[px]$|~$/.test(name);
}

/** A text that changes whenever the file changes, or anything in the folder apart from the results folder `out`. */
export function stampOf(path: string, out: string, foldersAbove: readonly bigint[] = []): string {
  try {
    const stats = statSync(path, { bigint: true });
    if (!stats.isDirectory()) return `${stats.ino} ${stats.size} ${stats.ctimeNs}`;
    // A link may lead back to a folder above it.
    if (foldersAbove.includes(stats.ino)) return "loop";
    const hash = createHash("sha256");
    for (const name of readdirSync(path)) {
      const entry = join(path, name);
      if (entry === out || isNeverEdited(name)) continue;
      hash.update(`${name}\0${stampOf(entry, out, [...foldersAbove, stats.ino])}\0`);
    }
    return hash.digest("hex");
  } catch {
    return noStamp;
  }
}
