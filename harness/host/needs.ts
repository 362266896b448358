import { existsSync } from "node:fs";
import type { Engine } from "../engine/connect.js";
import { baseSetting } from "../engine/images/settings.js";
import { engineProgramNames, hasProgram } from "../engine/private/programs.js";

export interface Needs {
  /** Whether the private engine's own programs are missing. */
  engine: boolean;
  /** The other missing packages, by their Debian names. */
  packages: string[];
}

/** What this machine lacks in order to run on that kind of engine. */
export function missingFor(kind: Engine["kind"]): Needs {
  const packages: string[] = [];
  if (kind === "private") {
    if (!hasProgram("flock") || !hasProgram("unshare")) packages.push("util-linux");
    if (!hasProgram("mount")) packages.push("mount");
  }
  if (baseSetting(kind).kind === "bootstrap") {
    if (!hasProgram("mmdebstrap")) packages.push("mmdebstrap");
    if (!existsSync("/usr/share/keyrings/debian-archive-keyring.gpg")) packages.push("debian-archive-keyring");
  }
  return { engine: kind === "private" && !engineProgramNames.every(hasProgram), packages };
}

export function packageNames({ engine, packages }: Needs): string[] {
  return engine ? ["docker.io", ...packages] : packages;
}
