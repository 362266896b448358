import type { Endpoint } from "../../../../proxy/address.js";
import type { Diagnosis } from "../../findings.js";
import { blame, blameValue, setForCtr } from "../blame.js";
import { addAfter } from "../edit/variables.js";
import { exempts, type CauseCheck } from "../analysis.js";

/** How an entry that was meant for the host fails to match it in Go. */
function flawOf(entry: string, { host, port }: Endpoint): [code: string, why: string] | undefined {
  const name = entry
    .toLowerCase()
    .replace(/^["']|["']$/g, "")
    .replace(/^\w+:\/\/|\/\D*$/g, "");
  const bare = name.replace(/:\d+$/, "");
  const pattern = bare.replace(/[^\w*-]/g, "\\$&").replace(/\*+/g, ".*");
  if (bare === `.${host}` || bare === `*.${host}`)
    return ["no-proxy-leading-dot", "matches only names below that domain, not the domain itself"];
  const covers = exempts(bare, { host, port });
  if (covers && name !== entry.toLowerCase())
    return ["no-proxy-url", "has a scheme, a path or quotes, where Go takes only a name"];
  if (covers) return ["no-proxy-port", `is for another port than ${port}`];
  if (bare.includes("*") && bare.split("*").length < 5 && new RegExp(`^${pattern}$`).test(host))
    return ["no-proxy-wildcard", 'has a wildcard that Go does not know: it takes only a leading "*."'];
  return undefined;
}

/** An internal host was sent to the proxy. */
export const noProxyMisses: CauseCheck = (analysis) => {
  const { setup, sentToProxy, noProxy, proxy, fetcher } = analysis;
  if (!sentToProxy) return undefined;
  const { host } = sentToProxy;
  const outcome = `So ${host} is sent to the proxy, which refuses it.`;
  if (!noProxy) {
    const explanation = `NO_PROXY is not set. ${outcome}`;
    const source = proxy?.source?.statement;
    if (source)
      return blame(
        "no-proxy-not-listed",
        source,
        explanation,
        addAfter(setup, source, { name: "NO_PROXY", variable: "NO_PROXY", value: host }),
      );
    return fetcher === "ctr"
      ? { ...blame("no-proxy-not-listed", undefined, explanation), remedy: setForCtr(setup, "NO_PROXY", host) }
      : undefined;
  }

  const { name, value } = noProxy;
  const found = (code: string, why: string, entries: string[]): Diagnosis =>
    blameValue(analysis, noProxy, code, `${why} ${outcome}`, entries.join(","));
  // A long list is edited as its line was read: folded.
  const list = noProxy.source?.statement.oversized ? noProxy.source.value : value;
  const entries = list
    .replace(/^\[|\]$/g, "")
    .split(/[,;|\s]+/)
    .filter(Boolean);
  if (exempts(entries.join(","), sentToProxy))
    return found(
      "no-proxy-separator",
      `Only commas separate the entries of ${name}, and this list has other marks.`,
      entries,
    );
  for (const entry of entries) {
    const [code, why] = flawOf(entry, sentToProxy) ?? [];
    const mended = entries.flatMap((other) =>
      other !== entry ? other : /dot|port/.test(code ?? "") ? [entry, host] : host,
    );
    if (code) return found(code, `The entry ${entry.replace(/\/\/.*@/, "//")} of ${name} ${why}.`, mended);
  }
  const appended = [list.replace(/,\s*$/, ""), host];
  if (/[a-z]/.test(host) && entries.some((entry) => /^(?!127\.)[\d.]+\/\d+$/.test(entry)))
    return found(
      "no-proxy-cidr",
      `${name} does not list the registry's name, and a CIDR matches only a registry that is given by its address.`,
      appended,
    );
  return found("no-proxy-not-listed", `No entry of ${name} matches the registry.`, appended);
};
