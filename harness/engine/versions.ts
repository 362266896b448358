import { readFileSync } from "node:fs";
import { RigError } from "../errors.js";
import { packagePath } from "../paths.js";

export interface BuiltInVersion {
  /** The minor version of containerd that the suite is expected to package, such as "1.7". */
  label: string;
  suite: string;
  /** The upstream release, such as "1.7.24", that the node takes once the suite no longer has that minor version. */
  release: string;
}

const defaultSuite = "trixie";

export const builtInVersions = JSON.parse(
  readFileSync(packagePath("images/versions.json"), "utf8"),
) as readonly BuiltInVersion[];

const defaultRow = builtInVersions.find(({ suite }) => suite === defaultSuite);
if (!defaultRow) throw new RigError(`images/versions.json needs a row for ${defaultSuite}, the default suite.`);

export const defaultVersion: BuiltInVersion = defaultRow;
