import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

// This file runs both from harness/support/ and from dist/harness/support/.
const parent = fileURLToPath(new URL("../..", import.meta.url));
const packageRoot = existsSync(join(parent, "package.json")) ? resolve(parent) : dirname(parent);

export function packagePath(...parts: string[]): string {
  return join(packageRoot, ...parts);
}

/** A place for what can be made again: downloads, locks and listings. */
export function cachePath(...parts: string[]): string {
  const { PULLRIG_CACHE, XDG_CACHE_HOME } = process.env;
  return join(PULLRIG_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "pullrig"), ...parts);
}
