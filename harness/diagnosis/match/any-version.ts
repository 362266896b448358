// The matcher for those who have only a set-up, before a version or a failure is known.
import { parseReference } from "../../formats/image-reference.js";
import { runtimeOf } from "../runtimes/index.js";
import type { Setup } from "../setup.js";
import { isExact, matchesFor } from "./matches.js";
import type { Match, Need, Want } from "./spelling.js";

export function matchesOnAnyVersion(need: Need, setup: Setup): Match[] {
  return matchesFor(need, runtimeOf(setup), { setup, image: parseReference(setup.image), versionIs: () => true });
}

/** Whether something was written for one of these needs, and every such setting has a slip. */
export function hasOnlySlips(wants: Want[], host: string, setup: Setup): boolean {
  const matches = wants.flatMap((want) => matchesOnAnyVersion({ want, host }, setup));
  // A distribution's own config looks misplaced to the matcher, but is read.
  return matches.length > 0 && matches.every((match) => !isExact(match) && !(match.isElsewhere && match.line));
}
