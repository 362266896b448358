import { existsSync } from "node:fs";
import { cachePath, packagePath } from "../../harness/support/paths.js";
import { succeed } from "./package.js";

/** The path of a Node with this major version, which micromamba fetches from conda-forge. */
export async function nodeOf(major) {
  const prefix = cachePath(`node-${major}`);
  const create = ["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", `nodejs=${major}`];
  if (!existsSync(`${prefix}/bin/node`)) await succeed(packagePath(), create);
  return `${prefix}/bin/node`;
}

export async function newestLts() {
  return process.env.PULLRIG_NODE_LTS || nodeOf(26);
}
