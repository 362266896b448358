// One verdict from the outcomes on each version.
import { UsageError } from "../support/errors.js";
import { excerpt } from "../evidence/excerpt.js";
import { describeNetwork } from "../diagnosis/assume/describe-network.js";
import { whichImage } from "../diagnosis/assume/image.js";
import type { Case } from "../diagnosis/case.js";
import { inertCas } from "../diagnosis/causes/untrusted-ca.js";
import type { VersionOutcome, Reproduction, Verdict } from "./outcome.js";
import { nextCheckFor } from "./next-check.js";
import { withoutOtherVersions } from "./versions.js";

/** Of the versions that reproduce, one whose verdict most of them share, and of those the newest. */
function leadingOf(outcomes: VersionOutcome[]): VersionOutcome | undefined {
  const reproduced = outcomes.filter((onVersion) => onVersion.reproduced);
  const sharing = ({ verdict }: VersionOutcome): number =>
    reproduced.filter((other) => other.verdict === verdict).length;
  return reproduced.toSorted((one, other) => sharing(one) - sharing(other)).at(-1) ?? outcomes.at(-1);
}

/** Why a pull that works in the lab may not work on the node. */
function gapsOf({ setup, unexplained }: Case): string[] {
  return [
    ...inertCas(setup).map(
      ({ path }) => `${path} is not in the node's trust store, and the pull fails if it needs that CA.`,
    ),
    ...unexplained.slice(0, 3).map(({ source, text }) => `${source} may affect the pull: ${text}.`),
  ];
}

/** The oldest version lacks so much that it fails where a customer's may not. */
function versionDoubts({ logged, versions, versionDoubt }: Case, outcomes: VersionOutcome[]): string[] {
  if (versionDoubt) return [versionDoubt];
  const [oldest, ...others] = outcomes;
  const onlyOldest = oldest?.reproduced && others.length > 0 && !others.some(({ reproduced }) => reproduced);
  return logged && versions === undefined && onlyOldest
    ? [
        `Only containerd ${oldest.label} fails as the log shows. If that is the customer's version, give it with --containerd.`,
      ]
    : [];
}

function judge(
  known: Case,
  outcomes: VersionOutcome[],
  leading?: VersionOutcome,
): { verdict: Verdict; doubts: string[] } {
  if (!leading) return { verdict: "cannot-tell", doubts: known.obstacle ? [known.obstacle] : [] };
  if (leading.verdict === "cannot-tell" && known.logged?.kind === "unknown") {
    const unknown = `The lab could not reproduce the log's error, and pullrig knows no network condition that causes it: ${excerpt(known.logged.message, 300)}`;
    return { verdict: "cannot-tell", doubts: [unknown] };
  }
  if (leading.verdict === "cannot-tell")
    return {
      verdict: "cannot-tell",
      doubts: ["pullrig tried these files in every network that fits the log, and none of them gave the log's error."],
    };
  const further = leading.verdict === "works" ? gapsOf(known) : versionDoubts(known, outcomes);
  const weaker: Partial<Record<Verdict, Verdict>> = { works: "cannot-tell", proved: "reproduced" };
  const verdict = (further.length > 0 && weaker[leading.verdict]) || leading.verdict;
  return { verdict, doubts: [...new Set([...leading.doubts, ...further])] };
}

/** No version claims more than the verdict does. */
function limitedTo(verdict: Verdict, onVersion: VersionOutcome): VersionOutcome {
  if (verdict === "proved") return onVersion;
  if (verdict === "reproduced") return { ...onVersion, fix: onVersion.fix && { ...onVersion.fix, proved: false } };
  return { ...onVersion, causes: [], fix: undefined };
}

function networksInWords({ alternatives, verdict }: VersionOutcome): string[] {
  const [likeliest, ...others] = alternatives.map(({ possible }) => possible.words);
  if (!likeliest || verdict === "ambiguous") return [];
  return [`The network has ${likeliest}.`, ...others.map((words) => `The fix also works if the network has ${words}.`)];
}

function networkOf({ probed, logged, evidence }: Case, leading: VersionOutcome): string[] {
  if (probed.possible) return [`According to the probe, the network has ${probed.possible.words}.`];
  return [...(logged ? networksInWords(leading) : []), ...describeNetwork(leading.setup, evidence.stated)];
}

/** `tried` are in the order of their versions. There are none if the case has an obstacle. */
export function conclude(given: Case, tried: VersionOutcome[]): Reproduction {
  const { known, outcomes } = withoutOtherVersions(given, tried);
  const { customer, logged, leftOut, warnings } = known;
  const leading = leadingOf(outcomes);
  if (leading && !leading.reproduced && !logged && known.setup.imageIsMadeUp)
    throw new UsageError(`${known.setup.runtime.name} starts normally with these files. ${whichImage}`);
  const { verdict, doubts } = judge(known, outcomes, leading);
  const setup = leading?.setup ?? known.setup;
  return {
    verdict,
    doubts,
    nextCheck: nextCheckFor(verdict, known, leading),
    warnings,
    customer,
    setup,
    assumptions: [...known.assumptions, ...(leading ? networkOf(known, leading) : [])],
    restsOn: [],
    leftOut,
    logged,
    findings: [],
    unexplained: known.unexplained,
    outcomes: outcomes.map((onVersion) => limitedTo(verdict, onVersion)),
  };
}
