import { blameValue, editableValue } from "../analysis/blame.js";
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
