import { blameValue } from "../blame.js";
import { exempts, hostOf, type CauseCheck } from "../analysis.js";

export const noProxyTooBroad: CauseCheck = (analysis) => {
  const { setup, wentDirect, noProxy, proxy } = analysis;
  if (!wentDirect || !proxy || !noProxy) return undefined;
  const entries = (noProxy.source?.statement.oversized ? noProxy.source.value : noProxy.value).split(",");
  const broad = entries.filter((entry) => exempts(entry, wentDirect));
  if (broad.length === 0) return undefined;
  const kept = entries.filter((entry) => !broad.includes(entry));
  const stillNeeded = setup.network.internal
    .map(hostOf)
    .filter((host) => exempts(broad.join(","), { host, port: 443 }) && !exempts(kept.join(","), { host, port: 443 }));
  const explanation = `The entry ${broad[0]?.trim()} of ${noProxy.name} sends ${wentDirect.host} past the proxy, and the node cannot reach it directly.`;
  return blameValue(
    analysis,
    noProxy,
    "no-proxy-too-broad",
    explanation,
    [...kept, ...stillNeeded].join(",") || "localhost",
  );
};
