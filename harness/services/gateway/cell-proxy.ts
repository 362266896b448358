import { startProxy, type ProxyConfig, type ProxyRecord } from "../../../proxy/index.js";
import type { LabRecord, ProxyProgram, ProxyEntry } from "../protocol.js";
import { startSquid } from "./squid/index.js";

/** A proxy that listens for one cell: ours, or a Squid in its place. */
export interface CellProxy {
  configure(config: ProxyConfig): void | Promise<void>;
  /** With the requests that are still open. */
  records(): ProxyRecord[] | Promise<ProxyRecord[]>;
  faultHits(): Record<string, number>;
  close(): Promise<void>;
}

export interface CellProxyOptions {
  /** It listens here, and dials and asks DNS from here. */
  host: string;
  port: number;
  config: ProxyConfig;
  nameServer: string;
  /** Gives what the name server would, and only ever an address of the cell. */
  resolve(host: string): Promise<string | undefined>;
  /** The addresses that it may dial, as they are now. */
  reachable(): string[];
}

export const startCellProxy: Record<ProxyProgram, (options: CellProxyOptions) => Promise<CellProxy>> = {
  pullrig: (options) => startProxy({ ...options, localAddress: options.host }),
  squid: startSquid,
};

/** A parent may have moved or taken up TLS since it was added, so its URL is spelt only now. */
export function configOf({ config, parent }: ProxyEntry, proxies: readonly ProxyEntry[]): ProxyConfig {
  const next = proxies.find(({ address }) => address === parent?.address);
  if (!next) return config;
  const { user, password } = parent?.login ?? {};
  const login = user === undefined ? "" : `${encodeURIComponent(user)}:${encodeURIComponent(password ?? "")}@`;
  return { ...config, parent: { url: `${next.config.tls ? "https" : "http"}://${login}${next.name}:${next.port}` } };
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
