import { listed } from "../../evidence/listed.js";
import { isLoopback } from "../../formats/proxy-url.js";
import { longestValue } from "../../formats/proxy-variables.js";
import { runtimeOf } from "../runtimes/index.js";
import { unitStem } from "../places.js";
import type { ClusterCall, Setup } from "../setup.js";
import { clusterDestinations, covers, type ClusterDestination } from "./destinations.js";
import { clusterUnits, proxyingOf } from "./processes.js";

/** Describes a destination that surely goes to the proxy. For one of unknown address, no entry may be able to cover it. */
function ifProxied({ what, entries, known }: ClusterDestination, exceptions: string[], apiPort?: number): string[] {
  const missing = entries.filter((entry) => !covers(exceptions, entry, what === "the API server" ? apiPort : 443));
  if (known) return missing.length > 0 ? [`${what} (${missing.join(", ")})`] : [];
  const candidates = exceptions.filter((entry) => entry && !isLoopback(entry) && entry !== "::1");
  return candidates.some((entry) => what === "the API server" || /^\*$|\/\d+$/.test(entry)) ? [] : [what];
}

/** What of the cluster each unit would send to the proxy, whether or not a pull works. One whose call `failed` gets a cause instead. */
export function clusterWarnings(
  setup: Pick<Setup, "files" | "runtime" | "cluster">,
  failed: readonly ClusterCall[] = [],
): string[] {
  if (!setup.cluster) return [];
  const units = clusterUnits(setup).filter((unit) => !failed.some((call) => call.unit === unit));
  return units.flatMap((unit) => {
    const { proxy, noProxy, exceptions } = proxyingOf(unit, setup, runtimeOf(setup).diagnosis);
    if (!proxy || (noProxy && noProxy.value.length > longestValue)) return [];
    const proxied = clusterDestinations(setup).flatMap((destination) =>
      ifProxied(destination, exceptions, setup.cluster?.apiServer?.port),
    );
    if (proxied.length === 0) return [];
    const { file, line } = noProxy ?? proxy;
    const remedy = noProxy ? `Add them to ${noProxy.name} at` : "Set NO_PROXY for them next to the proxy setting at";
    return `${unitStem(unit)} would send calls for ${listed(proxied)} to the proxy, which usually cannot reach the cluster. ${remedy} ${file}:${line}.`;
  });
}
