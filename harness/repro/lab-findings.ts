import type { Case } from "../diagnosis/case.js";
import { statedCause, unexplainedBy } from "../diagnosis/find/index.js";
import type { Finding } from "../diagnosis/findings.js";
import type { Experiment } from "./outcome.js";

/** Each cause comes with the whole fix of its network, since no part of that fix was shown to cure the node by itself. */
export function labFindings(tried: Experiment, basis: Finding["basis"]): Finding[] {
  return (tried.isAmbiguous ? tried.alternatives : [tried]).flatMap(({ setup, causes, fix }) => {
    const remedy = fix && { setup: fix.setup, caveats: fix.caveats };
    return causes.map((cause) => ({ ...cause, basis, remedy, before: setup }));
  });
}

/** The lab's findings come first. One from the node's own evidence follows if it accounts for something more, or is a fact. */
export function withOwnFindings(known: Case, fromLab: Finding[], own: readonly Finding[]): Finding[] {
  if (fromLab.length === 0) return [...own];
  const { length } = unexplainedBy(known, fromLab);
  const adds = (finding: Finding): boolean =>
    unexplainedBy(known, [...fromLab, finding]).length < length ||
    (finding.code === known.faults.explaining?.code && !fromLab.some(({ code }) => code === finding.code));
  // The lab knows a fault of the machine only as it built it, and the node's own evidence has the particulars.
  const stated = own.find(({ code }) => code === (statedCause(known) ?? known.faults.explaining)?.code);
  const told = fromLab.map((finding) =>
    finding.code === stated?.code && !finding.file
      ? { ...stated, basis: stated.basis === "seen" ? stated.basis : finding.basis }
      : finding,
  );
  return [...told, ...own.filter(adds)];
}
