import { existsSync } from "node:fs";
import { cachePath, packagePath } from "../../harness/paths.js";
import { succeed } from "./package.js";

const major = 26;

/** The path of that Node, which micromamba fetches from conda-forge unless PULLRIG_NODE_LTS names one. */
export async function newestLts() {
  if (process.env.PULLRIG_NODE_LTS) return process.env.PULLRIG_NODE_LTS;
  const prefix = cachePath(`node-${major}`);
  const create = ["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", `nodejs=${major}`];
  if (!existsSync(`${prefix}/bin/node`)) await succeed(packagePath(), create);
  return `${prefix}/bin/node`;
}
