import { keepEnd } from "../../evidence/excerpt.js";
import { withoutChatter } from "../../evidence/journal.js";
import type { Step } from "../../evidence/results.js";
import type { Observation } from "../findings.js";
import type { Secrets } from "./secrets.js";

/** Fields with a fixed vocabulary, which a password such as "proxy" must not spoil, and the diff, which has no secret. */
export const notFreeText = new Set(
  "file label containerd systemd code action client failure route seenBy from status diff".split(" "),
);

/** The pull, or the start of containerd if it never came to one. */
export function decidingStep({ pull, restart }: Observation): Step {
  return pull ?? restart;
}

export function redactStep(step: Step, secrets: Secrets): Step {
  const redacted = secrets.redactAll({ ...step, journal: withoutChatter(step.journal) }, notFreeText);
  return { ...redacted, message: keepEnd(redacted.message), journal: keepEnd(redacted.journal) };
}

/** Items that have the same key, in order of first appearance. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    groups.set(key, [...(groups.get(key) ?? []), item] as [T, ...T[]]);
  }
  return [...groups.values()];
}

/** Such as "1.6, 1.7 and 2.1". */
export function listed(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} and ${words.at(-1)}`;
}
