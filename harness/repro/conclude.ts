// One verdict from the outcomes on each version.
import { UsageError } from "../support/errors.js";
import { describeNetwork } from "../diagnosis/assume/describe-network.js";
import { whichImage } from "../diagnosis/assume/image.js";
import type { Case } from "../diagnosis/case.js";
import { weighEvidence } from "./burden.js";
import type { VersionOutcome, Reproduction, ReproVerdictName } from "./outcome.js";
import { nextCheckFor } from "./next-check.js";
import { withoutOtherVersions } from "./versions.js";

/** Picks the version that speaks for all: the newest of those with the commonest verdict among the ones that reproduce. */
function leadingOf(outcomes: VersionOutcome[]): VersionOutcome | undefined {
  const reproduced = outcomes.filter((onVersion) => onVersion.reproduced);
  const sharing = ({ verdict }: VersionOutcome): number =>
    reproduced.filter((other) => other.verdict === verdict).length;
  return reproduced.toSorted((one, other) => sharing(one) - sharing(other)).at(-1) ?? outcomes.at(-1);
}

/** No version claims more than the verdict does. */
function limitedTo(verdict: ReproVerdictName, onVersion: VersionOutcome): VersionOutcome {
  if (verdict === "proved") return onVersion;
  if (verdict === "reproduced") return { ...onVersion, fix: onVersion.fix && { ...onVersion.fix, proved: false } };
  return { ...onVersion, causes: [], fix: undefined };
}

function networksInWords({ alternatives, verdict }: VersionOutcome): string[] {
  const [likeliest, ...others] = alternatives.map(({ possible }) => possible.words);
  if (!likeliest || (verdict !== "proved" && verdict !== "reproduced")) return [];
  return [`The network has ${likeliest}.`, ...others.map((words) => `The fix also works if the network has ${words}.`)];
}

function networkOf({ probed, logged, evidence }: Case, leading: VersionOutcome): string[] {
  if (probed.possible) return [`According to the probe, the network has ${probed.possible.words}.`];
  return [...(logged ? networksInWords(leading) : []), ...describeNetwork(leading.setup, evidence.stated)];
}

/** `tried` are in the order of their versions. There are none if the case has an obstacle. */
export function reproductionOf(given: Case, tried: VersionOutcome[]): Reproduction {
  const { known, outcomes } = withoutOtherVersions(given, tried);
  const { customer, logged, leftOut, warnings } = known;
  const leading = leadingOf(outcomes);
  if (leading && !leading.reproduced && !logged && known.setup.imageIsMadeUp)
    throw new UsageError(`${known.setup.runtime.name} starts normally with these files. ${whichImage}`);
  const judgement = weighEvidence(known, leading, outcomes);
  const { verdict } = judgement;
  const setup = leading?.setup ?? known.setup;
  return {
    ...judgement,
    nextCheck: nextCheckFor(verdict, known, leading),
    warnings,
    customer,
    setup,
    assumptions: [...known.assumptions, ...(leading ? networkOf(known, leading) : [])],
    leftOut,
    logged,
    outcomes: outcomes.map((onVersion) => limitedTo(verdict, onVersion)),
  };
}
