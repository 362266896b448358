import { isIP } from "node:net";
import { failedDials, isPrivateAddress } from "../read/log/index.js";
import type { NetworkEvidence, NetworkKind } from "./network.js";

function doubtOf({ failed, clues, logged, setup, hasProxy }: NetworkEvidence): string | undefined {
  if (failed.side === "outside" && isPrivateAddress(clues.dialled ?? "") && !hasProxy)
    return `The node's DNS server gives ${failed.host} a private address, so the fault may be in DNS.`;
  const resolverIsSilent = /lookup .*(i\/o timeout|connection refused)/.test(logged?.message ?? "");
  return resolverIsSilent && !isIP(setup.network.proxy.host)
    ? "The node's DNS server did not answer at all, so the proxy's own name may not resolve either."
    : undefined;
}

/** The node tried by itself to reach a host that only the proxy can, or that nothing can. */
export const closedFirewall: NetworkKind = (evidence) => {
  const { kind, failed, hasProxy, setup, stated } = evidence;
  const isUnresolved = kind === "dns-failure";
  if (!kind || !(failedDials.includes(kind) || (isUnresolved && hasProxy))) return [];
  // An inside host that refuses has been reached. One that is silent may lie behind a firewall of its own.
  if (failed.side === "inside" && !(hasProxy && !isUnresolved && kind !== "connection-refused")) return [];
  const egress = stated.egress ?? (kind === "dial-timeout" ? "drop" : "reject");
  return [
    {
      words: hasProxy ? `a firewall that lets only the proxy reach ${failed.host}` : "a closed firewall",
      network: { ...setup.network, egress, unresolved: isUnresolved ? [failed.host] : [] },
      doubt: doubtOf(evidence),
      sign: { viaProxy: hasProxy, shows: "The registry answers, with 200 or 401" },
    },
  ];
};
