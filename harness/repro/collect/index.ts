import { readFileSync } from "node:fs";
import { packagePath } from "../../paths.js";

/** The shell script that packs a node's files. */
export function collectScript(): string {
  // Git on Windows may have changed the line ends, which no shell would run.
  return readFileSync(packagePath("bin/collect.sh"), "utf8").replaceAll("\r\n", "\n");
}
