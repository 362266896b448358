import { Argument, InvalidArgumentError, Option } from "commander";
import { builtInVersions, supportedVersions, upstreamVersions, type LabelledVersion } from "../support/versions.js";
import { maxShards, proxyPrograms, type Shard } from "../evidence/results.js";

const labelsOf = (versions: readonly LabelledVersion[]): string[] => versions.map(({ label }) => label);

export const builtInLabels = labelsOf(builtInVersions).join(",");

/** The forms of a version, for the help of each command that takes --containerd. */
export const versionFormsHelp = `
A version in --containerd is one of these:
  1.7         a built-in version: ${labelsOf(builtInVersions).join(", ")}
  2.3         a version from upstream's releases: ${labelsOf(upstreamVersions).join(", ")}
  supported   those that upstream supports today: ${labelsOf(supportedVersions()).join(", ") || "none"}
  v1.7.24     any upstream release. A release is downloaded once. Set
              PULLRIG_RELEASES_URL to download it from a mirror.
  LABEL=PATH  your own build: a .tar, a .tar.gz or a folder of binaries`;

export function scenariosArgument(): Argument {
  const help =
    "*.scenario.ts files, folders of them, or built-in folders such as incidents. Any other word selects the " +
    "scenarios whose name or file path contains it, in any case (default: every built-in scenario)";
  return new Argument("[filter or path...]", help);
}

export const defaultResultsFolder = "pullrig-results";

export function resultsFolderOption(): Option {
  const help = "the folder for results.json, junit.xml, summary.md and report.html";
  return new Option("--out <folder>", help).default(defaultResultsFolder);
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 999999.");
  return Number(text);
}

export function proxyEngineOption(): Option {
  const help =
    "the program that is the lab's proxy. With squid, a scenario is skipped if it needs more than allow and deny rules and credentials";
  return new Option("--proxy-engine <name>", help).choices(proxyPrograms).default("pullrig");
}

export function shard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= maxShards) return { index, count };
  throw new InvalidArgumentError(`Give i/n, such as 2/3, with i from 1 to n, and n at most ${maxShards}.`);
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
