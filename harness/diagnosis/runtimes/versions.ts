// What differs between the versions of a program, and which built-in one is nearest to a customer's.
import { semver } from "../../support/libraries.js";
import { builtInVersions } from "../../support/versions.js";
import type { Setup } from "../setup.js";

/** Something that only some versions of a program do. */
export interface VersionDifference {
  /** The versions that do it, as a semver range. */
  versions: string;
  /** What they do, as the rest of a sentence that starts with the program's name. */
  behaviour: string;
  /** The upstream file that says so. */
  source: string;
  /** Whether this node's pull can go otherwise because of it. */
  touches(setup: Setup): boolean;
}

/** A missing version is in no range. What follows its three numbers, such as a package's revision, is ignored. */
export function isInRange(version: string | undefined, range: string): boolean {
  // Only a loose reading accepts the leading zero of Docker's 19.03.
  return semver().satisfies(semver().coerce(version, { loose: true })?.version ?? "", range);
}

/** The value of the first row whose range has the version. */
export function forVersion(rows: Record<string, string>, version: string | undefined): string | undefined {
  return Object.entries(rows).find(([range]) => isInRange(version, range))?.[1];
}

/** Its Docker and podman are those of Debian's testing suite, which move, so no table may name their versions. */
const newestLabel = builtInVersions.at(-1)!.label;

/** The built-in node whose Docker or podman plays the customer's. `guess` stands in for a version that the files do not show. */
export function nodeToPlay(
  program: string,
  labels: Record<string, string>,
  shown: string | undefined,
  guess: [version: string, why: string],
): { label: string; assumption: string } {
  const [version, why] = shown ? [shown, `The customer has ${program} ${shown}`] : guess;
  const label = forVersion(labels, version) ?? newestLabel;
  return { label, assumption: `${why}, so the ${program} of the built-in node ${label} was used.` };
}
