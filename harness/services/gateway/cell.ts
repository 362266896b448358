import { isIP } from "node:net";
import { startProxy, type ProxyRecord, type RunningProxy } from "../../../proxy/index.js";
import type { CellNetwork, LabRecord } from "../protocol.js";
import { activeSince, RecordLog } from "../record-log.js";
import type { DnsAnswer } from "./dns.js";
import type { Attempt } from "./attempts.js";

// The kernel dates an attempt to a timer tick, and the listing that we work back from takes time too.
const attemptClockSlack = 50;

function fromProxyRecord(record: ProxyRecord): LabRecord {
  const { client, method, path, host, port, status, error, decision, rule } = record;
  return {
    seenBy: "proxy",
    sender: client,
    at: record.startedAt,
    until: record.lastActiveAt,
    host,
    port,
    request: path ? `${method} ${path}` : method,
    answer: String(status ?? error ?? "no answer"),
    blocked: decision !== "allowed" || status === undefined || status >= 400,
    rule,
    bytes: record.bytesUp + record.bytesDown,
  };
}

/** One cell's share of the gateway: its names, its proxy and their records. */
export class GatewayCell {
  private readonly lookUps = new RecordLog();
  private proxy?: RunningProxy;

  constructor(public network: CellNetwork) {}

  async update(network: CellNetwork): Promise<void> {
    this.network = network;
    const { address, port, config } = network.proxy;
    this.proxy ??= await startProxy({
      host: address,
      port,
      config,
      localAddress: address,
      resolve: (host) => Promise.resolve(this.resolveForProxy(host)),
    });
    this.proxy.configure(config);
  }

  owns(address: string): boolean {
    return address === this.network.proxy.address || this.network.nodes.some((node) => node.address === address);
  }

  lookUp(sender: string, name: string, type: string): DnsAnswer {
    const { proxy, nodes, hosts } = this.network;
    const address = [proxy, ...nodes, ...hosts].find((entry) => entry.name === name)?.address;
    // Clients ask for AAAA beside every A. The lab has no IPv6, so those would only double the records.
    if (type === "A") {
      const answer = address ?? "NXDOMAIN";
      this.lookUps.add({ seenBy: "dns", sender, at: Date.now(), host: name, request: type, answer, blocked: !address });
    }
    return address ? { address } : "NXDOMAIN";
  }

  records(since: number, attempts: readonly Attempt[]): LabRecord[] {
    const duringStep = ({ at, noticedAt }: Attempt): boolean => noticedAt > since && at >= since - attemptClockSlack;
    return [
      ...this.lookUps.since(since),
      ...attempts.filter(duringStep).flatMap((attempt) => this.fromAttempt(attempt)),
      ...(this.proxy?.records() ?? []).map(fromProxyRecord).filter(activeSince(since)),
    ];
  }

  async close(): Promise<void> {
    await this.proxy?.close();
  }

  private nameOf(address: string): string | undefined {
    return [...this.network.hosts, ...this.network.nodes].find((entry) => entry.address === address)?.name;
  }

  // An address is no way around the cell's names: the proxy dials this cell's machines and nothing else.
  private resolveForProxy(host: string): string | undefined {
    if (isIP(host)) return this.nameOf(host) === undefined ? undefined : host;
    const answer = this.lookUp(this.network.proxy.address, host, "A");
    return typeof answer === "object" ? answer.address : undefined;
  }

  private fromAttempt({ source, destination, port, verdict, packets, at }: Attempt): LabRecord[] {
    if (!this.owns(source)) return [];
    const host = this.nameOf(destination) ?? destination;
    const blocked = verdict !== "passed";
    return [{ seenBy: "firewall", sender: source, at, host, port, request: "SYN", answer: verdict, blocked, packets }];
  }
}
