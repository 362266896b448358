// The search over networks: the lab strikes out those that do not give the logged failure, and finds a fix in the rest.
import { isDeepStrictEqual } from "node:util";
import type { Column } from "../lab/columns.js";
import type { Rig } from "../lab/rig.js";
import type { Case } from "../diagnosis/case.js";
import { changesWorld } from "../diagnosis/fix/index.js";
import { judged } from "./burden.js";
import { reproduceCalls } from "./cluster/reproduce.js";
import type { Alternative, Experiment, VersionOutcome } from "./outcome.js";
import type { Observation } from "../diagnosis/findings.js";
import { matchesLog, mayMatchLog } from "./log-match.js";
import type { PossibleNetwork } from "../diagnosis/networks/index.js";
import { observe } from "./rebuild/observe.js";
import { lastStep, searchForFix, works, type Observe, type ObservedSetup } from "./search.js";
import type { Setup } from "../diagnosis/setup.js";

export { prepareCase } from "../diagnosis/case.js";

/** The customer's unchanged files in one network. Its position is under a rejecting firewall, which saves the time-outs. */
interface Trial {
  possible: PossibleNetwork;
  setup: Setup;
  quick: ObservedSetup;
}

async function tryIn(possible: PossibleNetwork, known: Case, onFreshNode: Observe): Promise<Trial> {
  const { network } = possible;
  const setup = { ...known.setup, network };
  const quick = network.egress === "drop" ? { ...setup, network: { ...network, egress: "reject" as const } } : setup;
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

/** The likeliest if all give the same advice. Or else one whose fix changes only the node, and cures it in each network. */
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

/** Someone who states a rejecting firewall asks for its refusal in place of however the customer's ended the dial. */
function isSameError({ logged, evidence }: Case, observed: Observation): boolean {
  return !logged || matchesLog(logged, observed) || (evidence.stated.egress === "reject" && metFirewall(observed));
}

async function experiment(known: Case, label: string, onFreshNode: Observe): Promise<Experiment> {
  const { logged } = known;
  const fails = ({ quick: { observed } }: Trial): boolean =>
    logged ? mayMatchLog(logged, observed) : !lastStep(observed).ok;
  const outcomeOf = (setup: Setup, observed: Observation, reproduced: boolean): Experiment => {
    const { failure, route } = lastStep(observed);
    const comparison = { reproduced, matchesLog: logged ? reproduced : null };
    return { label, setup, observed, failure, route, ...comparison, causes: [], alternatives: [], doubts: [] };
  };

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
  const search = async (): Promise<[Alternative[], Alternative | undefined]> => {
    const alternatives = await Promise.all(left.map((trial) => explainedIn(trial, known, onFreshNode)));
    return [alternatives, await curesAll(left, alternatives, onFreshNode)];
  };
  // The real pull waits out its time-out while the search runs.
  const [observed, [alternatives, chosen]] = await Promise.all([
    !matching && needsRealFirewall(shown) ? onFreshNode(shown.setup) : shown.quick.observed,
    search(),
  ]);
  const outcome = { ...outcomeOf((chosen ?? shown).setup, observed, isSameError(known, observed)), alternatives };
  if (!chosen) return { ...outcome, isAmbiguous: true };
  const { causes, fix, needsProxy } = chosen;
  return { ...outcome, causes, fix, needsProxy, doubts: left.flatMap(({ possible }) => possible.doubt ?? []) };
}

export async function reproduceOn(rig: Rig, column: Column, given: Case): Promise<VersionOutcome> {
  const known = { ...given, setup: { ...given.setup, labContainerd: (await rig.image(column.image)).containerd } };
  const onFreshNode: Observe = (setup) => observe(rig, column, setup);
  const tried =
    known.calls.length > 0
      ? reproduceCalls(known.setup, known.calls, column.label, onFreshNode)
      : experiment(known, column.label, onFreshNode);
  return judged(known, await tried);
}
