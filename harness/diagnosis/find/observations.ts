// The node's own evidence in the form of a lab's observation, so that the same checks can read it.
import { semver } from "../../support/libraries.js";
import type { Step } from "../../evidence/results.js";
import type { TrafficEvent } from "../../evidence/traffic.js";
import { parseRegistry } from "../../formats/image-reference.js";
import { builtInVersions, defaultVersion } from "../../support/versions.js";
import type { Case } from "../case.js";
import type { PullEvidence } from "../findings.js";
import { askableMirrors } from "../mirrors.js";
import { failedDials, type LoggedFailure } from "../read/log/index.js";
import { runtimeOf, serviceProxyVariables } from "../runtimes/index.js";
import type { Network } from "../setup.js";
import { proxyUsedFor, stepOf } from "./predict.js";
import { refusals } from "../networks/tunnel.js";

/** The checks ask only whether Docker or podman is older than some release. */
const anyRecentRelease = "999.0.0";

/** The node's own version where that is known, and else the ones that it is likely to have. */
function versionsOf({ setup, versions, versionAssumption }: Case): Pick<PullEvidence, "containerd" | "program">[] {
  const { labRuntime } = runtimeOf(setup);
  const own = runtimeOf(setup).programVersion(setup);
  if (labRuntime !== "containerd")
    return [{ containerd: defaultVersion.release, program: { name: labRuntime, version: own ?? anyRecentRelease } }];
  const isStated = versions !== undefined && versionAssumption === undefined;
  const named = ((isStated ? versions : (own ?? versions)) ?? "").split(",").filter((one) => semver().coerce(one));
  const releases = named.map((label) => builtInVersions.find((one) => one.label === label)?.release ?? label);
  const usual = [defaultVersion.release, builtInVersions.at(-1)!.release];
  return (releases.length > 0 ? releases : usual).map((containerd) => ({ containerd }));
}

/** The node in one network, on each version that it may have, with its daemon running and before any pull. */
export function nodesIn(network: Network, known: Case): PullEvidence[] {
  const { runningEnvironment, outsideSettings, journals } = known.customer;
  const setup = { ...known.setup, network };
  const environment = runningEnvironment ?? serviceProxyVariables(setup);
  const restart = { ...stepOf(null), journal: journals?.[0]?.text ?? "" };
  return versionsOf(known).map((version) => ({
    ...version,
    systemd: "",
    restart,
    environment,
    setup,
    outsideSettings,
  }));
}

/** What the lab's records would hold of the request that failed. */
function eventsOf(
  { kind }: LoggedFailure,
  node: PullEvidence,
  { evidence: { failed } }: Case,
): Partial<TrafficEvent>[] {
  const endpoint = { host: failed.host, port: failed.port };
  if (kind === "dns-failure") return [{ ...endpoint, seenBy: "dns" }];
  if (failedDials.includes(kind)) {
    const isDown = node.setup.network.registries?.[failed.name]?.down;
    return [{ ...endpoint, seenBy: "firewall", blocked: !isDown }];
  }
  if (kind.startsWith("proxy-")) return refusals[kind] ? [{ ...endpoint, answer: refusals[kind] }] : [];
  if (!proxyUsedFor(endpoint, node)) return [{ ...endpoint, seenBy: "registry", blocked: false }];
  return [{ ...endpoint, answer: kind === "connection-cut" ? "closed" : "200", blocked: kind === "connection-cut" }];
}

/** The daemon refused to start, with these words. */
export function withFailedStart(
  node: PullEvidence,
  { kind, message }: Pick<LoggedFailure, "kind" | "message">,
): PullEvidence {
  return { ...node, environment: undefined, restart: { ...stepOf(kind), message, journal: message } };
}

/** The node as the error shows it. An error names only the last host that was tried, so a mirror may have been asked first or not. */
export function withError(node: PullEvidence, logged: LoggedFailure, known: Case): PullEvidence[] {
  const { kind, message, notAPull } = logged;
  if (notAPull === "start" && kind !== "cri-unavailable") return [withFailedStart(node, logged)];
  const own = eventsOf(logged, node, known);
  const atMirrors = askableMirrors(node.setup).map(
    (name) => ({ ...parseRegistry(name), seenBy: "registry", blocked: false }) as const,
  );
  // The search in the lab runs under a firewall that refuses, so the checks know a failed dial by that name.
  const failure = failedDials.includes(kind) ? "connection-refused" : kind;
  const pullWith = (events: Partial<TrafficEvent>[]): Step => ({ ...stepOf(failure, ...events), message });
  const readings = atMirrors.length > 0 ? [own, [...atMirrors, ...own]] : [own];
  return readings.map((events) => ({ ...node, pull: pullWith(events) }));
}
