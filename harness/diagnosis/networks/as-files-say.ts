import { directFailures } from "../read/log/index.js";
import { withFailedHost, type NetworkKind } from "./network.js";

/** A network with no fault of its own, so that any failure in it lies in the files. */
export const asFilesSay: NetworkKind = (evidence) => {
  const { kind, logged, failed, hasProxy, setup, stated } = evidence;
  // Where a dial or a look-up has failed, the other networks say what stood in its way.
  if (kind && directFailures.includes(kind)) return [];
  if (logged?.notAPull === "start" || setup.imageIsMadeUp === "wholly")
    return [{ words: "no firewall", network: { ...withFailedHost(evidence, {}), egress: stated.egress ?? "open" } }];
  const words = hasProxy ? "a proxy behind a closed firewall" : "a closed firewall";
  const wasReached = kind !== undefined && !kind.startsWith("proxy-");
  return [{ words, network: failed.side === "inside" || wasReached ? withFailedHost(evidence, {}) : setup.network }];
};
