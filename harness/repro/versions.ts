// Which version plays the customer's, and whether what it did says anything about theirs.
import { semver } from "../support/libraries.js";
import type { Case } from "../diagnosis/case.js";
import { runtimeOf } from "../diagnosis/runtimes/index.js";
import { isInRange, type VersionDifference } from "../diagnosis/runtimes/versions.js";
import type { Setup } from "../diagnosis/setup.js";
import { builtInVersions, upstreamVersions, type LabelledVersion } from "../support/versions.js";
import type { VersionOutcome } from "./outcome.js";

/** The customer's minor version of containerd, if only upstream's releases supply it. */
function upstreamVersionOf(setup: Setup): LabelledVersion | undefined {
  const runtime = runtimeOf(setup);
  const theirs = runtime.labRuntime === "containerd" ? runtime.programVersion(setup) : undefined;
  return upstreamVersions.find(({ label }) => isInRange(theirs, label));
}

/** Uses the customer's own minor version if it needs no download, or else names the flag that gets it. A user's choice stands. */
export async function onOwnVersion(known: Case, needsNoDownload: (label: string) => Promise<boolean>): Promise<Case> {
  const { setup, versionAssumption: before } = known;
  const label = before && upstreamVersionOf(setup)?.label;
  if (!label) return known;
  const isAtHand = await needsNoDownload(label);
  const after = isAtHand
    ? `containerd ${label} was used, which is the customer's minor version.`
    : `${before} --containerd ${label} downloads the customer's minor version.`;
  return {
    ...known,
    versions: isAtHand ? label : known.versions,
    assumptions: known.assumptions.map((assumption) => (assumption === before ? after : assumption)),
    versionAssumption: after,
  };
}

/**
 * The case to try next if one guessed version of Docker or podman does not fail as the log shows. Old releases refuse
 * and ignore other settings than new ones do.
 */
export function onOldestVersion(known: Case): Case | undefined {
  const { customer, logged, versions, versionAssumption } = known;
  const oldest = builtInVersions[0]!.label;
  const { labRuntime } = runtimeOf(customer);
  const isGuess = versionAssumption !== undefined && !customer.runtimeVersion;
  if (!logged || !isGuess || labRuntime === "containerd" || versions === oldest) return undefined;
  return {
    ...known,
    versions: oldest,
    assumptions: known.assumptions.filter((assumption) => assumption !== versionAssumption),
    versionDoubt: `The files do not show the version, and only an old ${labRuntime} fails as the log shows. If the customer's is a recent one, the cause is something else.`,
  };
}

/** The first thing that the customer's version and this one do differently with the node's settings. */
function differenceFrom(ours: string, setup: Setup): VersionDifference | undefined {
  const runtime = runtimeOf(setup);
  const theirs = runtime.programVersion(setup);
  if (!theirs || setup.clusterCall) return undefined;
  return runtime.differences.find(
    (one) => isInRange(theirs, one.versions) !== isInRange(ours, one.versions) && one.touches(setup),
  );
}

function wayToTheirs(setup: Setup): string {
  const runtime = runtimeOf(setup);
  if (runtime.labRuntime !== "containerd") return `pullrig cannot download that version of ${runtime.labRuntime}.`;
  const minor = upstreamVersionOf(setup);
  const release = `v${semver().coerce(runtime.programVersion(setup))?.version}`;
  return `--containerd ${minor && !differenceFrom(minor.release, setup) ? minor.label : release} downloads one that behaves as the customer's does.`;
}

/** Why an outcome says nothing about the customer's node: its version differs on the files, or on those of a fix. */
function whySilent(known: Case, { observed, fix, alternatives }: VersionOutcome): string | undefined {
  const ours = observed.program?.version ?? observed.containerd;
  const fixed = [fix, ...alternatives.map((alternative) => alternative.fix)].flatMap((one) => one?.setup ?? []);
  for (const setup of [known.setup, ...fixed]) {
    const difference = differenceFrom(ours, setup);
    if (!difference) continue;
    const { labRuntime } = runtimeOf(setup);
    const [lab, customer] = [`lab's ${labRuntime} ${ours}`, `customer's ${labRuntime}`];
    const [does, doesNot] = isInRange(ours, difference.versions) ? [lab, customer] : [customer, lab];
    return `Unlike the ${doesNot}, the ${does} ${difference.behaviour}. That bears on this pull, so the lab's result says nothing about the node. ${wayToTheirs(setup)}`;
  }
  return undefined;
}

/** Leaves out the outcomes that say nothing about the customer's version. If none is left, the case has an obstacle. */
export function withoutOtherVersions(known: Case, all: VersionOutcome[]): { known: Case; outcomes: VersionOutcome[] } {
  const reasons = all.map((outcome) => whySilent(known, outcome));
  const outcomes = all.filter((_, at) => !reasons[at]);
  if (outcomes.length === all.length) return { known, outcomes };
  if (outcomes.length === 0) return { known: { ...known, obstacle: reasons.at(-1) }, outcomes };
  return {
    known: { ...known, assumptions: [...known.assumptions, ...reasons.flatMap((reason) => reason ?? [])] },
    outcomes,
  };
}
