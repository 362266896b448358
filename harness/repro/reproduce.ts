// The search over networks: the lab strikes out those that do not give the logged failure, and finds a fix in the rest.
import type { Column } from "../lab/columns.js";
import type { Rig } from "../lab/rig.js";
import type { Case } from "../diagnosis/case.js";
import { reproduceCalls } from "./cluster/reproduce.js";
import type { Alternative, VersionOutcome } from "./outcome.js";
import type { Observation } from "../diagnosis/findings.js";
import { mayMatchLog } from "./log-match.js";
import type { PossibleNetwork } from "../diagnosis/networks/index.js";
import { observe } from "./rebuild/observe.js";
import { lastStep, searchForFix, works, type Observe, type Attempt } from "./search.js";
import type { Setup } from "../diagnosis/setup.js";

export { prepareCase } from "../diagnosis/case.js";

/** The customer's unchanged files in one network. Its position is under a rejecting firewall, which saves the time-outs. */
interface Trial {
  possible: PossibleNetwork;
  setup: Setup;
  quick: Attempt;
}

const askForProxy =
  "No proxy is known. If the node needs one, give it with --proxy, and a fix can be proved. If it should not need one, a firewall or a missing route is in its way. Behind an air gap, the node must already have this exact image, or get it from an internal registry: give --air-gap and --internal.";

async function tryIn(possible: PossibleNetwork, known: Case, onFreshNode: Observe): Promise<Trial> {
  const { network } = possible;
  const setup = { ...known.setup, network };
  const quick = network.egress === "drop" ? { ...setup, network: { ...network, egress: "reject" as const } } : setup;
  return { possible, setup, quick: { setup: quick, observed: await onFreshNode(quick) } };
}

/** Whether the customer's own firewall would make a difference. */
function needsRealFirewall({ setup, quick }: Trial): boolean {
  const { traffic } = lastStep(quick.observed);
  return quick.setup !== setup && traffic.some(({ seenBy, blocked }) => seenBy === "firewall" && blocked);
}

async function realObservation(trial: Trial, onFreshNode: Observe): Promise<Observation> {
  return needsRealFirewall(trial) ? onFreshNode(trial.setup) : trial.quick.observed;
}

/** The one whose fix changes only the node, and cures it in each of the other networks too. */
async function curesAll(
  left: Trial[],
  alternatives: Alternative[],
  onFreshNode: Observe,
): Promise<Alternative | undefined> {
  if (alternatives.length === 1) return alternatives[0];
  for (const [index, alternative] of alternatives.entries()) {
    const { fix } = alternative;
    if (!fix?.proved || fix.setup.network !== left[index]!.quick.setup.network) continue;
    const elsewhere = left.toSpliced(index, 1).map(async ({ quick }) => {
      const setup = { ...fix.setup, network: quick.setup.network };
      return works({ setup, observed: await onFreshNode(setup) });
    });
    if ((await Promise.all(elsewhere)).every(Boolean)) return alternative;
  }
  return undefined;
}

function settle(chosen: Alternative, left: Trial[]): Pick<VersionOutcome, "verdict" | "causes" | "fix" | "doubts"> {
  const { causes, fix, needsProxy } = chosen;
  const doubts = [
    ...(needsProxy ? [askForProxy] : []),
    ...left.flatMap(({ possible }) => possible.doubt ?? []),
    ...(fix?.doubts ?? []),
  ];
  const proved = Boolean(fix?.proved) && doubts.length === 0;
  return { verdict: proved ? "proved" : "reproduced", causes, fix: fix && { ...fix, proved }, doubts };
}

export async function reproduceOn(rig: Rig, column: Column, given: Case): Promise<VersionOutcome> {
  const known = { ...given, setup: { ...given.setup, labContainerd: (await rig.image(column.image)).containerd } };
  const { logged, customer } = known;
  const onFreshNode: Observe = (setup) => observe(rig, column, setup);
  if (known.calls.length > 0) return reproduceCalls(known.setup, known.calls, column.label, onFreshNode);
  const fails = ({ quick: { observed } }: Trial): boolean =>
    logged ? mayMatchLog(logged, observed) : !lastStep(observed).ok;
  const outcomeOf = (setup: Setup, observed: Observation, reproduced: boolean): Omit<VersionOutcome, "verdict"> => {
    const { failure, route } = lastStep(observed);
    const comparison = { reproduced, matchesLog: logged ? reproduced : null };
    return {
      label: column.label,
      setup,
      observed,
      failure,
      route,
      ...comparison,
      causes: [],
      alternatives: [],
      doubts: [],
    };
  };

  const groups = await Promise.all(
    known.networks.map((group) => Promise.all(group.map((possible) => tryIn(possible, known, onFreshNode)))),
  );
  const left = groups.map((group) => group.filter(fails)).find((group) => group.length > 0);
  if (!left) {
    const { setup, quick } = groups.at(-1)![0]!;
    return {
      ...outcomeOf(quick.observed.pull?.ok ? setup : quick.setup, quick.observed, false),
      verdict: logged ? "cannot-tell" : "works",
    };
  }

  // Only a dropping firewall gives a real time-out.
  const givesTimeout = (trial: Trial): boolean => logged?.kind === "dial-timeout" && needsRealFirewall(trial);
  const shown = left.find(givesTimeout) ?? left[0]!;
  const search = async (): Promise<[Alternative[], Alternative | undefined]> => {
    const alternatives = await Promise.all(
      left.map(async ({ possible, setup, quick }) => {
        return { possible, setup, ...(await searchForFix(quick, customer.outsideSettings, onFreshNode)) };
      }),
    );
    return [alternatives, await curesAll(left, alternatives, onFreshNode)];
  };
  // The real pull waits out its time-out while the search runs.
  const [observed, [alternatives, chosen]] = await Promise.all([realObservation(shown, onFreshNode), search()]);
  const outcome = { ...outcomeOf(shown.setup, observed, true), alternatives };
  return chosen ? { ...outcome, ...settle(chosen, left) } : { ...outcome, verdict: "ambiguous" };
}
