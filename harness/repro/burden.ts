// The burden of proof. Every verdict is given here, and this lists all that stands in the way of `works` and `proved`.
import { describeGrants } from "../diagnosis/assume/describe-network.js";
import type { Case } from "../diagnosis/case.js";
import { inertCas } from "../diagnosis/causes/untrusted-ca.js";
import { findingsOf, isStated, guessedProxyLast, statedCause, unexplainedBy } from "../diagnosis/find/index.js";
import type { Finding } from "../diagnosis/findings.js";
import { changesWorld } from "../diagnosis/fix/index.js";
import { unseenBy } from "../diagnosis/networks/index.js";
import { counted } from "../evidence/counted.js";
import { labFindings, withOwnFindings } from "./lab-findings.js";
import type { Experiment, Reproduction, VersionOutcome } from "./outcome.js";
import { lacksOwnPull } from "./own-pull.js";
import { lastStep, works, type ObservedSetup } from "./search.js";

type ReproJudgement = Pick<Reproduction, "verdict" | "doubts" | "findings" | "unexplained" | "restsOn">;

const askForProxy =
  "No proxy is known. If the node needs one, give it with --proxy, and a fix can be proved. If it should not need one, a firewall or a missing route is in its way. Behind an air gap, the node must already have this exact image, or get it from an internal registry: give --air-gap and --internal.";

/** What stands against any pull that worked in the lab, with a fix or with none. */
function againstPull(known: Case, { setup, observed }: ObservedSetup, findings: readonly Finding[]): string[] {
  const { customer, probed } = known;
  const { length } = unexplainedBy(known, findings);
  return [
    ...(probed.possible ? unseenBy(customer.probe!, setup, lastStep(observed).traffic) : []),
    ...(length > 0
      ? [`The lab does not account for ${counted(length, "item")} of the node's errors, probe and settings.`]
      : []),
  ];
}

function againstWorks(known: Case, tried: Experiment): string[] {
  return [
    ...againstPull(known, tried, []),
    ...(lacksOwnPull(known)
      ? ["The archive has no record of the node's own pull, which can fail after the steps that the probe takes."]
      : []),
    ...inertCas(tried.setup).map(
      ({ path }) => `${path} is not in the node's trust store, and the pull fails if it needs that CA.`,
    ),
  ];
}

/** The oldest version lacks so much that it fails where a customer's may not. */
function versionDoubts({ logged, versions, versionDoubt }: Case, outcomes: readonly Experiment[]): string[] {
  if (versionDoubt) return [versionDoubt];
  const [oldest, ...others] = outcomes;
  const onlyOldest = oldest?.reproduced && others.length > 0 && !others.some(({ reproduced }) => reproduced);
  return logged && versions === undefined && onlyOldest
    ? [
        `Only containerd ${oldest.label} fails as the log shows. If that is the customer's version, give it with --containerd.`,
      ]
    : [];
}

function againstProof(known: Case, tried: Experiment, all: readonly Experiment[]): string[] {
  const { fix, needsProxy, setup } = tried;
  const isWorlds = fix && changesWorld(setup, fix);
  return [
    ...(needsProxy ? [askForProxy] : []),
    ...(isWorlds
      ? [
          `The fix changes the ${setup.network.machine ? "machine" : "network"}. The lab can grant that, which proves nothing about the customer's.`,
        ]
      : []),
    ...tried.doubts,
    ...(fix?.doubts ?? []),
    // The probe cannot have seen a network that is yet to be changed.
    ...(fix && works(fix) && !isWorlds ? againstPull(known, fix, labFindings(tried, "reproduced")) : []),
    ...versionDoubts(known, all),
  ];
}

function whyNotReplayed({ logged, obstacle }: Case, tried?: Experiment): string[] {
  if (!tried) return obstacle ? [obstacle] : [];
  if (tried.reproduced) return [];
  if (tried.alternatives.length > 0)
    return [`The lab's connection fails at the same place, but does not end in "${logged?.innermost}".`];
  if (tried.doubts.length > 0) return tried.doubts;
  if (logged?.notAPull === "start")
    return [`The lab's ${tried.setup.runtime.name} does not fail in this way with the settings that enter the lab.`];
  return [
    logged?.kind === "unknown"
      ? "The lab could not reproduce the customer's error, and pullrig knows no network condition that causes it."
      : "pullrig tried these files in every network that fits the customer's error, and none of them gave it.",
  ];
}

/** Lists what the answer takes for granted, where neither the probe nor the options vouch for it. */
function restsOn({ probed, logged, evidence }: Case, tried: Experiment): string[] {
  const { clusterCall, imageIsMadeUp } = tried.setup;
  if (probed.possible || tried.isAmbiguous || (imageIsMadeUp === "wholly" && !clusterCall)) return [];
  if (clusterCall) return [`The node can reach ${clusterCall.host} directly.`];
  const isGuessed = !logged && !evidence.stated.describesNetwork && lastStep(tried.observed).route === "direct";
  const { setup, observed } = tried.fix ?? tried;
  return [
    ...(isGuessed && tried.reproduced
      ? ["The node's pull fails as the lab's did, and a firewall blocks its direct traffic."]
      : []),
    ...(lastStep(observed).ok ? describeGrants(setup, lastStep(observed).traffic) : []),
  ];
}

/** `tried` is the leading one of `all`. There is none if the lab cannot play the node. */
export function weighEvidence(known: Case, tried: Experiment | undefined, all: readonly Experiment[]): ReproJudgement {
  const { runtimeGuess } = known.customer;
  // What was only read in the files becomes a guess if a real daemon pulls with them, or fails alike whatever is mended.
  const isRefuted =
    tried && (tried.failure === null || (tried.reproduced && !tried.isAmbiguous && tried.causes.length === 0));
  const own = findingsOf(known).map((finding): Finding =>
    isRefuted && !isStated(known, finding) ? { ...finding, basis: "likely" } : finding,
  );
  const giving = (verdict: ReproJudgement["verdict"], doubts: string[], findings: Finding[]): ReproJudgement => {
    // A guess accounts for nothing, unless the lab replayed it.
    const firm = findings.filter(({ basis }) => basis !== "likely" || verdict === "ambiguous");
    const isLabs = tried && verdict !== "diagnosed" && verdict !== "cannot-tell";
    const unexplained = unexplainedBy(known, firm);
    return {
      verdict,
      doubts: [...new Set(doubts)],
      findings: guessedProxyLast(known, findings),
      unexplained,
      restsOn: isLabs ? [...(runtimeGuess ? [runtimeGuess] : []), ...restsOn(known, tried)] : [],
    };
  };

  // An error that states its own cause overrules a lab that gives the same error for another.
  const stated = statedCause(known);
  if (tried?.reproduced && (!stated || stated.code === tried.causes[0]?.code)) {
    const foundAs = (basis: Finding["basis"]): Finding[] => withOwnFindings(known, labFindings(tried, basis), own);
    if (tried.isAmbiguous) return giving("ambiguous", versionDoubts(known, all), foundAs("likely"));
    const doubts = againstProof(known, tried, all);
    const verdict = tried.fix && works(tried.fix) && doubts.length === 0 ? "proved" : "reproduced";
    return giving(verdict, doubts, foundAs(verdict));
  }

  const isSeen = own.some(({ basis }) => basis === "seen");
  const isQuiet = tried && !tried.reproduced && !known.logged;
  const doubts = isQuiet ? againstWorks(known, tried) : whyNotReplayed(known, tried);
  if (isQuiet && !isSeen && doubts.length === 0) return giving("works", [], []);
  if (isSeen) return giving("diagnosed", doubts, own);
  const guesses = tried ? labFindings(tried, "likely") : [];
  const further = own.filter(({ code }) => !guesses.some((guess) => guess.code === code));
  return giving("cannot-tell", doubts, [...guesses, ...further]);
}

/** One version's verdict, as if no other had been tried. */
export function judged(known: Case, tried: Experiment): VersionOutcome {
  const { verdict } = weighEvidence(known, tried, [tried]);
  return { ...tried, verdict, fix: tried.fix && { ...tried.fix, proved: verdict === "proved" } };
}
