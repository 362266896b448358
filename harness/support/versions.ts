import { readFileSync } from "node:fs";
import { RigError } from "./errors.js";
import { packagePath } from "./paths.js";

/** A minor version of containerd that has a label. */
export interface LabelledVersion {
  /** The minor version, such as "1.7". */
  label: string;
  /** The Debian suite that is expected to package it, if there is one. */
  suite?: string;
  /** The upstream release, such as "1.7.24", that the node takes when no suite has this minor version. */
  release: string;
  /** The last day of upstream's support, as YYYY-MM-DD. Where upstream gives only a month, it is that month's last. */
  endOfLife: string;
  /** The address of the page that gives that day. */
  endOfLifeSource: string;
}

export interface BuiltInVersion extends LabelledVersion {
  suite: string;
}

const defaultSuite = "trixie";

const labelledVersions = JSON.parse(
  readFileSync(packagePath("images/versions.json"), "utf8"),
) as readonly LabelledVersion[];

/** The versions that Debian packages. They are the default, because they need no download from upstream. */
export const builtInVersions: readonly BuiltInVersion[] = labelledVersions.filter(
  (version): version is BuiltInVersion => version.suite !== undefined,
);

/** The versions that only upstream's releases supply. */
export const upstreamVersions: readonly LabelledVersion[] = labelledVersions.filter(({ suite }) => !suite);

/** It goes by the day in UTC, so that machines in different time zones agree. */
export function supportedVersions(now = new Date()): LabelledVersion[] {
  const today = now.toISOString().slice(0, 10);
  return labelledVersions.filter(({ endOfLife }) => today <= endOfLife);
}

const defaultRow = builtInVersions.find(({ suite }) => suite === defaultSuite);
if (!defaultRow) throw new RigError(`images/versions.json needs a row for ${defaultSuite}, the default suite.`);

export const defaultVersion: BuiltInVersion = defaultRow;
