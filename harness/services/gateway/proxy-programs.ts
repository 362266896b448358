import { startProxy, type ProxyConfig } from "../../../proxy/index.js";
import type { LabRecord, ProxyEntry, ProxyProgram } from "../protocol.js";
import { longChainOf, withLongChain } from "../long-chain.js";
import { proxyUrlOf, withLogin } from "../proxy-urls.js";
import type { GatewayProxy, GatewayProxyOptions, GatewayRecord } from "./gateway-proxy.js";
import { startSocks } from "./socks/index.js";
import { startSquid } from "./squid/index.js";

export type ProgramName = ProxyProgram | "microsocks";

export const startProxyProgram: Record<ProgramName, (options: GatewayProxyOptions) => Promise<GatewayProxy>> = {
  pullrig: (options) => startProxy({ ...options, localAddress: options.host }),
  squid: startSquid,
  microsocks: startSocks,
};

export function programFor({ socks, windowsSchemes }: ProxyEntry, otherwise: ProxyProgram): ProgramName {
  if (socks) return "microsocks";
  return windowsSchemes ? "squid" : otherwise;
}

/** A parent may have moved or taken up TLS since it was added, so its URL is spelt only now. */
export function proxyConfigOf({ config, parent }: ProxyEntry, proxies: readonly ProxyEntry[]): ProxyConfig {
  const next = proxies.find(({ address }) => address === parent?.address);
  if (!next) return config;
  const url = proxyUrlOf(next);
  return { ...config, parent: { url: parent?.login ? withLogin(url, parent.login) : url } };
}

/** The proxy's own certificate, and those that it makes up, are then sent with a long chain. */
export function withLongChains(config: ProxyConfig): ProxyConfig {
  const { tls, intercept, trust: [labCa = ""] = [] } = config;
  return {
    ...config,
    tls: tls && { ...tls, cert: tls.cert + longChainOf(labCa) },
    intercept: intercept && { ...intercept, authority: withLongChain(intercept.authority) },
  };
}

function outcomeOf({ reply, status, error, refusal, decision }: GatewayRecord): Pick<LabRecord, "answer" | "blocked"> {
  if (reply) return { answer: reply.words, blocked: !reply.granted };
  if (error?.startsWith("client TLS")) return { answer: error, blocked: true };
  if (refusal) return { answer: refusal, blocked: true };
  return {
    answer: String(status ?? error ?? "no answer"),
    blocked: decision !== "allowed" || status === undefined || status >= 400,
  };
}

export function fromProxyRecord(record: GatewayRecord): LabRecord {
  const { client, method, path, host, port, rule, faults } = record;
  return {
    seenBy: "proxy",
    sender: client,
    at: record.startedAt,
    until: record.lastActiveAt,
    host,
    port,
    request: path ? `${method} ${path}` : method,
    ...outcomeOf(record),
    rule,
    bytes: record.bytesUp + record.bytesDown,
    faults,
  };
}
