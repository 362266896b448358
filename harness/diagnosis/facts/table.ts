// The table of facts: what is known of the machine, held against the stage at which the pull failed.
import { isIP } from "node:net";
import { parseReference } from "../../formats/image-reference.js";
import type { CauseCode } from "../causes/table/index.js";
import { namedMirrors } from "../mirrors.js";
import { insideName } from "../networks/evidence.js";
import type { NetworkEvidence, PossibleNetwork } from "../networks/index.js";
import { pinOf } from "../pins.js";
import type { LoggedFailure } from "../read/log/index.js";
import type { Network } from "../setup.js";
import { clockAhead, clockBehind, fullDisk, otherPlatform, unreadableFile } from "./machine.js";

import { deniedByUnit, mtuOnTheWay, noIpv6, noRoute, ownRule, routedToBridge } from "./own-network.js";
import { failedProvider, unmatchedProvider } from "./providers.js";
import type { Hop, Reading, Shown } from "./reading.js";
import { askedResolver, deadResolver, wrongResolver } from "./resolver.js";
import type { Finding } from "../findings.js";

interface FactRow {
  code: CauseCode;
  /** The stages and the kinds of the errors that it can give. */
  gives: RegExp;
  find(reading: Reading): Shown | undefined;
  /** It stops a connection: that of every program on the node, or only the runtime's. */
  stops?: "node" | "runtime";
}

/** A time-out of the client's own and an error of unknown words do not tell their stage. */
const failedDial = /^(name-lookup|connect|client-timeout|unknown)$/;

/** Of the rows that explain one error, the first counts. */
const rows: FactRow[] = [
  { code: "connection-forbidden", gives: failedDial, find: deniedByUnit, stops: "runtime" },
  { code: "connection-forbidden", gives: failedDial, find: ownRule, stops: "node" },
  { code: "route-to-bridge", gives: failedDial, find: routedToBridge, stops: "node" },
  { code: "no-route", gives: failedDial, find: noRoute, stops: "node" },
  { code: "ipv6-unreachable", gives: /^connect$/, find: noIpv6, stops: "node" },
  { code: "no-resolver", gives: /^name-lookup$/, find: deadResolver, stops: "node" },
  { code: "wrong-resolver", gives: /^name-lookup$/, find: wrongResolver, stops: "node" },
  { code: "packets-lost", gives: /^(tls-timeout|unknown)$/, find: mtuOnTheWay },
  { code: "clock-behind", gives: /^not-yet-valid-certificate$/, find: clockBehind },
  { code: "clock-ahead", gives: /^expired-certificate$/, find: clockAhead },
  { code: "credential-provider-failed", gives: /^registry-unauthorized$/, find: failedProvider },
  { code: "credential-provider-unmatched", gives: /^registry-unauthorized$/, find: unmatchedProvider },
  { code: "wrong-platform", gives: /^wrong-platform$/, find: otherPlatform },
  { code: "disk-full", gives: /^disk-full$/, find: fullDisk },
  { code: "file-unreadable", gives: /./, find: unreadableFile },
];

export interface Faults {
  /** The fault that causes the error to explain. */
  explaining?: Finding;
  /** Further faults, which would stop the pull once that error is mended. */
  standing: Finding[];
  /** The facts that look wrong but are not sure to stop the pull. */
  warnings: string[];
  /** The network that replays a sure `explaining`, which then takes the place of all guesses. */
  replay?: PossibleNetwork;
  /** Set if a sure fault has no `replay`, since a guessed network could give its error only for another reason. */
  obstacle?: string;
  /** The probe met that fault too, so its record tells nothing of the network. */
  stoppedProbe?: boolean;
}

function hopTo(host: string, port: number, { setup, customer }: NetworkEvidence): Hop {
  const probed = customer.probe?.name.find((name) => name.host === host)?.addresses[0];
  const bare = host.replace(/^\[|\]$/g, "");
  return { host: bare, port, address: isIP(bare) ? bare : (pinOf(setup, host)?.address ?? probed) };
}

/** With a proxy known, a direct try at an outside host is a mistake already, whatever stopped it. */
function needsProxy({ hasProxy, failed: { side, host, port } }: NetworkEvidence): boolean {
  return hasProxy && side !== "inside" && !insideName.test(host) && port === 443;
}

/** Where a pull with sound settings connects. */
function neededHop(evidence: NetworkEvidence): Hop {
  const { host, port } = needsProxy(evidence) ? evidence.setup.network.proxy : parseReference(evidence.setup.image);
  return hopTo(host, port, evidence);
}

function failedHop(error: LoggedFailure, evidence: NetworkEvidence): Hop {
  const resolver = askedResolver(error);
  if (resolver) return { host: resolver, address: resolver, port: 53, isUdp: true };
  if (!error.route) return neededHop(evidence);
  const { host, port } = error.route === "proxy" ? evidence.setup.network.proxy : evidence.failed;
  const hop = hopTo(host, error.dialledPort ?? port, evidence);
  return { ...hop, address: error.dialled ?? hop.address };
}

function probeGotThrough({ host, port }: Hop, { customer: { probe } }: NetworkEvidence): boolean {
  if (probe?.proxy?.address === `${host}:${port}`) return probe.proxy.trouble === "none";
  const answered = probe?.request.filter(({ route, status }) => route === "direct" && status > 0) ?? [];
  return answered.some(({ origin }) => new URL(origin).hostname === host);
}

function ask(row: FactRow, hop: Hop, evidence: NetworkEvidence, error?: LoggedFailure): (Shown & FactRow) | undefined {
  const { customer, setup } = evidence;
  const shown = row.find({ facts: customer.facts ?? {}, setup, hop, error });
  return (
    shown && { ...row, ...shown, isSure: shown.isSure && !(row.stops === "node" && probeGotThrough(hop, evidence)) }
  );
}

function asFault({ code, says, at, isSure }: Shown & FactRow): Finding {
  const [file = null, line = null] = [at?.file, at?.line];
  return { code, basis: isSure ? "seen" : "likely", explanation: says, file, line };
}

function explainingRow(evidence: NetworkEvidence): (Shown & FactRow) | undefined {
  const { logged } = evidence;
  if (!logged || logged.notAPull === "cluster") return undefined;
  const tookWrongWay = logged.route === "direct" && needsProxy(evidence);
  const found = rows
    .filter(
      ({ gives, stops }) => (gives.test(logged.stage ?? "") || gives.test(logged.kind)) && !(stops && tookWrongWay),
    )
    .flatMap((row) => ask(row, failedHop(logged, evidence), evidence, logged) ?? []);
  return found.find(({ isSure }) => isSure) ?? found[0];
}

/** `probed` is the network that the probe saw. */
export function faultsOf(evidence: NetworkEvidence, probed?: Network): Faults {
  const { setup, logged, customer } = evidence;
  // A pull may do without that hop if it has a mirror, or can reach the registry by the other route.
  const hasOtherWay =
    namedMirrors(setup).size > 0 ||
    (evidence.hasProxy && !needsProxy(evidence)) ||
    customer.probe?.request.some(({ status }) => status > 0);
  const isHopKnown = !hasOtherWay && setup.imageIsMadeUp !== "wholly";
  const present = rows
    .flatMap((row) => ask(row, neededHop(evidence), evidence) ?? [])
    .map((one) => ({ ...one, isSure: one.isSure && (isHopKnown || !one.stops) }));
  const stopsProbe = ({ stops, isSure }: Shown & FactRow): boolean => isSure && stops === "node";
  const cause = logged ? explainingRow(evidence) : customer.probe && present.find(stopsProbe);
  const others = present.filter(({ code }) => code !== cause?.code);
  const stoppedProbe = cause && stopsProbe(cause);
  const network = (!stoppedProbe && probed) || { ...setup.network, egress: "open" as const };
  const replayed = logged && cause?.isSure ? cause.replay?.(network) : undefined;
  return {
    explaining: cause && asFault(cause),
    standing: others.filter(({ isSure }) => isSure).map(asFault),
    warnings: others.filter(({ isSure }) => !isSure).map(({ says }) => says),
    replay: replayed && { words: "no fault but the one that the node's facts show", network: replayed },
    obstacle: cause?.isSure && !replayed ? "The lab does not replay this fault of the machine." : undefined,
    stoppedProbe,
  };
}
