import type { Case } from "../diagnosis/case.js";
import { unexplainedBy } from "../diagnosis/find/index.js";
import type { Finding } from "../diagnosis/findings.js";
import type { Experiment } from "./outcome.js";

/** Each cause comes with the whole fix of its network, since no part of that was shown to cure the node. */
export function labFindings(tried: Experiment, basis: Finding["basis"]): Finding[] {
  return (tried.isAmbiguous ? tried.alternatives : [tried]).flatMap(({ setup, causes, fix }) => {
    const remedy = fix && { setup: fix.setup, caveats: fix.caveats };
    return causes.map((cause) => ({ ...cause, basis, remedy, before: setup }));
  });
}

/** The lab's findings come first. One from the node's own evidence follows if it accounts for something more. */
export function withOwnFindings(known: Case, fromLab: Finding[], own: readonly Finding[]): Finding[] {
  if (fromLab.length === 0) return [...own];
  const { length } = unexplainedBy(known, fromLab);
  return [...fromLab, ...own.filter((finding) => unexplainedBy(known, [...fromLab, finding]).length < length)];
}
