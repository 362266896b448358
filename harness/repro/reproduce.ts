// The search over networks: the lab strikes out those that do not give the logged failure, and finds a fix in the rest.
import { isDeepStrictEqual } from "node:util";
import type { Column } from "../lab/columns.js";
import type { Rig } from "../lab/rig.js";
import type { Case } from "../diagnosis/case.js";
import { changesWorld } from "../diagnosis/fix/index.js";
import type { Action } from "./actions.js";
import { judged } from "./burden.js";
import { reproduceCalls } from "./cluster/reproduce.js";
import type { Alternative, Experiment, VersionOutcome } from "./outcome.js";
import type { Observation } from "../diagnosis/findings.js";
import { matchesLog, mayMatchLog } from "./log-match.js";
import type { PossibleNetwork } from "../diagnosis/networks/index.js";
import { observe } from "./rebuild/observe.js";
import { actionsFor } from "./rebuild/plan.js";
import { lastStep, searchForFix, works, type Observe, type ObservedSetup } from "./search.js";
import type { Setup } from "../diagnosis/setup.js";

interface EarlyOptions {
  /** The node with the fix that its files suggest. It is tried beside the failing pull, before the search asks for it. */
  likeliestFix?: Setup;
  /** Hears what the outcome will be if the pull that still waits for its real time-out ends as expected. */
  onWait?: (expected: VersionOutcome) => void;
}

/** The customer's unchanged files in one network. */
interface Trial {
  possible: PossibleNetwork;
  setup: Setup;
  /** These are the same files under a rejecting firewall, which saves the time-outs. */
  quick: ObservedSetup;
}

function withQuickFirewall(setup: Setup): Setup {
  return setup.network.egress === "drop" ? { ...setup, network: { ...setup.network, egress: "reject" } } : setup;
}

async function tryIn(possible: PossibleNetwork, known: Case, onFreshNode: Observe): Promise<Trial> {
  const setup = { ...known.setup, network: possible.network };
  const quick = withQuickFirewall(setup);
  return { possible, setup, quick: { setup: quick, observed: await onFreshNode(quick) } };
}

function metFirewall(observed: Observation): boolean {
  return lastStep(observed).traffic.some(({ seenBy, blocked }) => seenBy === "firewall" && blocked);
}

/** Whether the customer's own firewall would make a difference. */
function needsRealFirewall({ setup, quick }: Trial): boolean {
  return quick.setup !== setup && metFirewall(quick.observed);
}

/** What an alternative tells the customer to do, whatever network it was found in. */
function adviceOf({ setup, causes, fix }: Alternative): unknown {
  const faults = causes.map(({ code, file, line }) => [code, file, line]);
  return fix && !changesWorld(setup, fix) ? { ...fix.setup, network: undefined } : faults;
}

/**
 * Finds advice that holds in every network that is left. That is the likeliest network's if all agree, or else a fix
 * that changes only the node and cures it in each of them.
 */
async function curesAll(
  left: Trial[],
  alternatives: Alternative[],
  onFreshNode: Observe,
): Promise<Alternative | undefined> {
  const [likeliest] = alternatives as [Alternative];
  if (alternatives.every((other) => isDeepStrictEqual(adviceOf(other), adviceOf(likeliest))))
    return alternatives.find(({ fix }) => fix && !works(fix)) ?? likeliest;
  for (const [index, alternative] of alternatives.entries()) {
    const { fix } = alternative;
    if (!fix || !works(fix) || changesWorld(alternative.setup, fix)) continue;
    const elsewhere = left.toSpliced(index, 1).map(async ({ quick }) => {
      const setup = { ...fix.setup, network: quick.setup.network };
      return works({ setup, observed: await onFreshNode(setup) });
    });
    if ((await Promise.all(elsewhere)).every(Boolean)) return alternative;
  }
  return undefined;
}

async function explainedIn({ possible, setup, quick }: Trial, known: Case, onFreshNode: Observe): Promise<Alternative> {
  const { fix, ...found } = await searchForFix(quick, known.customer.outsideSettings, onFreshNode);
  if (!fix) return { possible, setup, ...found };
  // The rejecting firewall is the search's own, and no part of the fix.
  const { network } = fix.setup;
  const egress = network.egress === quick.setup.network.egress ? setup.network.egress : network.egress;
  return { possible, setup, ...found, fix: { ...fix, setup: { ...fix.setup, network: { ...network, egress } } } };
}

/** With `--egress reject`, the firewall's refusal counts as the customer's error, however their own dial ended. */
function isSameError({ logged, evidence }: Case, observed: Observation): boolean {
  return !logged || matchesLog(logged, observed) || (evidence.stated.egress === "reject" && metFirewall(observed));
}

type Comparison = Pick<Experiment, "observed" | "failure" | "route" | "reproduced" | "matchesLog">;

async function experiment(
  known: Case,
  label: string,
  onFreshNode: Observe,
  onWait: EarlyOptions["onWait"],
): Promise<Experiment> {
  const { logged } = known;
  const fails = ({ quick: { observed } }: Trial): boolean =>
    logged ? mayMatchLog(logged, observed) : !lastStep(observed).ok;
  const comparing = (observed: Observation, reproduced: boolean): Comparison => {
    const { failure, route } = lastStep(observed);
    return { observed, failure, route, reproduced, matchesLog: logged ? reproduced : null };
  };
  const outcomeOf = (setup: Setup, observed: Observation, reproduced: boolean): Experiment => ({
    label,
    setup,
    ...comparing(observed, reproduced),
    causes: [],
    alternatives: [],
    doubts: [],
  });

  const groups = await Promise.all(
    known.networks.map((group) => Promise.all(group.map((possible) => tryIn(possible, known, onFreshNode)))),
  );
  const left = groups.map((group) => group.filter(fails)).find((group) => group.length > 0);
  if (!left) {
    const { setup, quick } = groups.at(-1)![0]!;
    return outcomeOf(quick.observed.pull?.ok ? setup : quick.setup, quick.observed, false);
  }

  // Only a dropping firewall gives a real time-out.
  const matching = logged && left.find(({ quick }) => matchesLog(logged, quick.observed));
  const shown = matching ?? (logged && left.find(({ quick }) => metFirewall(quick.observed))) ?? left[0]!;
  let isWaiting = !matching && needsRealFirewall(shown);
  const search = async (): Promise<Experiment> => {
    const alternatives = await Promise.all(left.map((trial) => explainedIn(trial, known, onFreshNode)));
    const chosen = await curesAll(left, alternatives, onFreshNode);
    const outcome = { ...outcomeOf((chosen ?? shown).setup, shown.quick.observed, true), alternatives };
    if (!chosen) return { ...outcome, isAmbiguous: true };
    const { causes, fix, needsProxy } = chosen;
    const doubts = left.flatMap(({ possible }) => possible.doubt ?? []);
    const expected = { ...outcome, causes, fix, needsProxy, doubts };
    if (isWaiting) onWait?.(judged(known, expected));
    return expected;
  };
  // The real pull waits out its time-out while the search runs.
  const [observed, expected] = await Promise.all([
    isWaiting ? onFreshNode(shown.setup).finally(() => (isWaiting = false)) : shown.quick.observed,
    search(),
  ]);
  return { ...expected, ...comparing(observed, isSameError(known, observed)) };
}

/** Set-ups that the lab would build by the same calls share one node, whoever asks first. */
function observingOnce(rig: Rig, column: Column): Observe {
  const begun: { actions: Action[]; observed: Promise<Observation> }[] = [];
  return async (setup) => {
    const actions = actionsFor(setup);
    const same = begun.find((one) => isDeepStrictEqual(one.actions, actions));
    const observed = same?.observed ?? observe(rig, column, setup, actions);
    if (!same) begun.push({ actions, observed });
    return observed;
  };
}

export async function reproduceOn(
  rig: Rig,
  column: Column,
  given: Case,
  { likeliestFix, onWait }: EarlyOptions = {},
): Promise<VersionOutcome> {
  const { containerd: labContainerd } = await rig.image(column.image);
  const known = { ...given, setup: { ...given.setup, labContainerd } };
  const onFreshNode = observingOnce(rig, column);
  if (known.calls.length > 0)
    return judged(known, await reproduceCalls(known.setup, known.calls, column.label, onFreshNode));

  // A guess that the search never asks for has no say, even if its lab breaks.
  const guessed =
    likeliestFix && onFreshNode(withQuickFirewall({ ...likeliestFix, labContainerd })).catch(() => undefined);
  const [tried] = await Promise.all([experiment(known, column.label, onFreshNode, onWait), guessed]);
  return judged(known, tried);
}
