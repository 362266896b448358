import { readFileSync } from "node:fs";
import { packagePath } from "../../support/paths.js";

export function scriptFile(name: string): string {
  // Git on Windows may have changed the line ends, which no shell would run.
  return readFileSync(packagePath(`bin/${name}`), "utf8").replaceAll("\r\n", "\n");
}

/** The shell script that packs a node's files, with the probe in place of the line that loads it. */
export function collectScript(): string {
  return scriptFile("collect.sh").replace(/^.*\/collect-probe\.sh"$/m, () => `\n${scriptFile("collect-probe.sh")}`);
}
