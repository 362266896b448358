// No pull failed: a unit sent a call for its own cluster to the proxy.
import { exempts } from "../../formats/no-proxy.js";
import { isSilence } from "../../diagnosis/read/log/not-a-pull.js";
import type { Cause, Remedy } from "../../diagnosis/findings.js";
import type { Experiment } from "../outcome.js";
import { unitStem } from "../../diagnosis/places.js";
import { doubtsAbout } from "../../diagnosis/harm/doubts.js";
import { addExceptions, missingExceptions, rangesToCheck } from "../../diagnosis/harm/exceptions.js";
import { refusals } from "../../diagnosis/networks/tunnel.js";
import { lastStep, type Observe, type ObservedSetup } from "../search.js";
import type { Network, Setup } from "../../diagnosis/setup.js";
import { covers } from "../../diagnosis/cluster/destinations.js";
import type { LoggedCall } from "../../diagnosis/cluster/logged-calls.js";
import { proxyingOf } from "../../diagnosis/cluster/processes.js";

/** The set-up that makes this call, with a proxy that answers it as the customer's did. */
function calling(setup: Setup, { unit, host, port, failure: { kind } }: LoggedCall): Setup {
  const proxy = { ...setup.network.proxy, down: kind === "proxy-unreachable" };
  const network: Network = {
    ...setup.network,
    egress: "reject",
    proxy,
    refusal: refusals[kind],
    internal: [`${host}:${port}`],
  };
  return { ...setup, network, clusterCall: { unit, host, port } };
}

function causeIn(setup: Setup, unit: string, hosts: string[]): Cause {
  const { proxy, noProxy } = proxyingOf(unit, setup);
  const { file = null, line = null } = noProxy ?? proxy ?? {};
  const name = unitStem(unit);
  const fault = noProxy ? `${name}'s ${noProxy.name} does not cover` : `${name} has a proxy and no NO_PROXY for`;
  const who = unit === setup.runtime.unit ? "its calls and the network plugin's" : "its calls";
  const explanation = `${fault} ${hosts.join(" and ")}, so ${who} to the API server go to the proxy, and fail there.`;
  return { code: "cluster-not-in-no-proxy", file, line, explanation };
}

/** Each of the units gets the whole cluster, and every address that any of them called. */
function remedyFor(start: Setup, units: string[], calls: readonly LoggedCall[]): Remedy {
  const setup = units.reduce((mended, unit) => {
    const { exceptions } = proxyingOf(unit, mended);
    const ofCluster = missingExceptions(mended, exceptions);
    const called = calls.filter(({ host, port }) => !covers([...exceptions, ...ofCluster], host, port));
    return addExceptions(mended, unit, [...new Set(called.map(({ host }) => host)), ...ofCluster]);
  }, start);
  return { setup, caveats: rangesToCheck(start) };
}

export async function reproduceCalls(
  start: Setup,
  calls: LoggedCall[],
  label: string,
  observe: Observe,
): Promise<Experiment> {
  const tryAll = (base: Setup, some: LoggedCall[]): Promise<ObservedSetup[]> =>
    Promise.all(
      some.map((call) => calling(base, call)).map(async (setup) => ({ setup, observed: await observe(setup) })),
    );
  const asFound = await tryAll(start, calls);
  const matching = calls.filter((call, at) => {
    const { proxy, exceptions } = proxyingOf(call.unit, start);
    // The stand-in lacks what a k3s or RKE2 server adds to its own list.
    return lastStep(asFound[at]!.observed).failure === call.failure.kind && proxy && !exempts(exceptions, call);
  });
  const reproduced = matching.length > 0;
  const { setup, observed } = asFound[reproduced ? calls.indexOf(matching[0]!) : 0]!;
  const { failure, route } = lastStep(observed);
  const outcome = { label, setup, observed, failure, route, reproduced, matchesLog: reproduced, alternatives: [] };
  const unexplained = calls
    .filter((call) => !matching.includes(call))
    .map(
      ({ unit, host }) => `With these files, ${unitStem(unit)}'s call to ${host} does not fail as it does in the log.`,
    );
  if (!reproduced) return { ...outcome, causes: [], doubts: unexplained };

  const units = [...new Set(matching.map(({ unit }) => unit))];
  const hostsOf = (unit: string): string[] => matching.filter((call) => call.unit === unit).map(({ host }) => host);
  const causes = units.map((unit) => causeIn(start, unit, hostsOf(unit)));
  const remedy = remedyFor(start, units, matching);
  const mended = await tryAll(remedy.setup, matching);
  const failing = mended.find((one) => !lastStep(one.observed).ok || lastStep(one.observed).route !== "direct");
  const doubts = [
    ...(failing ? ["With the fix, a call still does not reach the API server directly."] : []),
    ...unexplained,
    ...(matching.some((call) => isSilence(call.failure.kind))
      ? ["An overloaded API server can cause the same error."]
      : []),
    ...doubtsAbout(start, remedy, causes),
  ];
  return { ...outcome, causes, doubts: [], fix: { ...remedy, ...(failing ?? mended[0]!), doubts, proved: false } };
}
