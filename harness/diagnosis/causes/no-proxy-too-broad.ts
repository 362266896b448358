import { blame, blameValue, editableValue } from "../analysis/blame.js";
import type { CauseCheck } from "../analysis/analysis.js";
import { exempts, noProxyEntries } from "../../formats/no-proxy.js";
import { covers } from "../cluster/destinations.js";
import { missingExceptions } from "../harm/exceptions.js";

export const noProxyTooBroad: CauseCheck = (analysis) => {
  const { setup, wentDirect, noProxy, proxy } = analysis;
  if (!wentDirect || !proxy || !noProxy) return undefined;
  const entries = noProxyEntries(editableValue(noProxy));
  const broad = entries.filter((entry) => exempts([entry], wentDirect));
  if (broad.length === 0) return undefined;
  const { host, port } = wentDirect;
  // An internal host is in the list on purpose.
  if (setup.network.cutOff?.includes(host) && broad.some((entry) => entry.trim() !== "*")) {
    const explanation = `The direct connection to ${host}:${port} fails, though the host answers through the proxy. It is an internal host, which ${noProxy.name} rightly sends directly. Check the node's routes (ip route get), its firewall and NAT rules (nft list ruleset), and any firewall on the way. Going by the proxy is at most a way around the fault.`;
    return { ...blame("direct-path-closed", undefined, explanation), isFallback: true };
  }
  const kept = entries.filter((entry) => !broad.includes(entry));
  const stillNeeded = missingExceptions(setup, kept).filter(
    (entry) => covers(broad, entry) && !exempts([entry], wentDirect),
  );
  const explanation = `The entry ${broad[0]?.trim()} of ${noProxy.name} makes ${wentDirect.host} bypass the proxy, and the node cannot reach it directly.`;
  return blameValue(
    analysis,
    noProxy,
    "no-proxy-too-broad",
    explanation,
    [...kept, ...stillNeeded].join(",") || "localhost",
  );
};
