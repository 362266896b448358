import { startProxy, type ProxyConfig, type ProxyRecord } from "../../../proxy/index.js";
import type { LabRecord, ProxyEntry, ProxyProgram } from "../protocol.js";
import { proxyUrlOf, withLogin } from "../proxy-urls.js";
import type { GatewayProxy, GatewayProxyOptions } from "./gateway-proxy.js";
import { startSquid } from "./squid/index.js";

export const startProxyProgram: Record<ProxyProgram, (options: GatewayProxyOptions) => Promise<GatewayProxy>> = {
  pullrig: (options) => startProxy({ ...options, localAddress: options.host }),
  squid: startSquid,
};

/** A parent may have moved or taken up TLS since it was added, so its URL is spelt only now. */
export function configOf({ config, parent }: ProxyEntry, proxies: readonly ProxyEntry[]): ProxyConfig {
  const next = proxies.find(({ address }) => address === parent?.address);
  if (!next) return config;
  const url = proxyUrlOf(next);
  return { ...config, parent: { url: parent?.login ? withLogin(url, parent.login) : url } };
}

export function fromProxyRecord(record: ProxyRecord): LabRecord {
  const { client, method, path, host, port, status, error, refusal, decision, rule, faults } = record;
  const certificateRejected = error?.startsWith("client TLS") ?? false;
  return {
    seenBy: "proxy",
    sender: client,
    at: record.startedAt,
    until: record.lastActiveAt,
    host,
    port,
    request: path ? `${method} ${path}` : method,
    answer: (certificateRejected && error) || String(status ?? refusal ?? error ?? "no answer"),
    blocked: certificateRejected || decision !== "allowed" || status === undefined || status >= 400,
    rule,
    bytes: record.bytesUp + record.bytesDown,
    faults,
  };
}
