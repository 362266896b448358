import { isIP } from "node:net";
import type { ProxyRecord } from "../../../proxy/index.js";
import { families, familyOf, inFamily, ipv4Of } from "../families.js";
import type { LabNetwork, DnsAnswer, LabRecord, ProxyEntry } from "../protocol.js";
import { activeSince, LabRecordLog } from "../record-log.js";
import type { ConnectionAttempt } from "./attempts.js";
import { addressTypes } from "./dns.js";
import type { GatewayProxy } from "./gateway-proxy.js";
import {
  proxyConfigOf,
  fromProxyRecord,
  programFor,
  startProxyProgram,
  withLongChains,
  type ProgramName,
} from "./proxy-programs.js";
import { onlyClosed } from "./leftovers.js";
import { fromRefusedAttempt, Outages } from "./outage.js";

// The kernel dates an attempt to a timer tick, and the listing that we work back from takes time too.
const attemptClockSlack = 50;

/** One lab's share of the gateway: its names, its proxies and their records. */
export class GatewayLab {
  private readonly lookUps = new LabRecordLog();
  /** By address. */
  private readonly listening = new Map<string, { port: number; program: ProgramName; proxy: GatewayProxy }>();
  /** The proxies' open requests, by the time at which each step began. */
  private readonly openAtStep = new Map<number, ProxyRecord[]>();
  private readonly outages: Outages;

  constructor(
    id: string,
    public network: LabNetwork,
    private readonly nameServer: string,
  ) {
    this.outages = new Outages(id);
  }

  async update(network: LabNetwork): Promise<void> {
    const earlier = this.network.proxies;
    this.network = network;
    // The refusals come first, or a client could connect again as soon as its tunnel has ended.
    await this.outages.apply(network.proxies);
    for (const [index, entry] of network.proxies.entries()) {
      if (entry.outages !== earlier[index]?.outages) await this.listening.get(entry.address)?.proxy.resetConnections();
      await this.updateProxy(entry);
    }
  }

  owns(address: string): boolean {
    return [...this.network.proxies, ...this.network.nodes].some((entry) => entry.address === address);
  }

  lookUp(sender: string, name: string, type: string): DnsAnswer {
    const answer = this.answerFor(sender, name);
    const blocked = typeof answer === "string";
    const addresses = blocked ? [] : answer.addresses.filter((address) => addressTypes[familyOf(address)] === type);
    // Clients ask for AAAA beside every A. Where IPv6 plays no part, those would only double the records.
    if (type === "A" || (type === "AAAA" && (addresses.length > 0 || this.hasIpv6(sender)))) {
      const text = blocked ? answer : addresses.join(", ") || "no record";
      this.lookUps.add({ seenBy: "dns", sender, at: Date.now(), host: name, request: type, answer: text, blocked });
    }
    return blocked ? answer : { addresses };
  }

  async records(since: number, attempts: readonly ConnectionAttempt[]): Promise<LabRecord[]> {
    const duringStep = ({ at, noticedAt }: ConnectionAttempt): boolean =>
      noticedAt > since && at >= since - attemptClockSlack;
    const open = this.openAtStep.get(since) ?? [];
    const earlier = ({ id, client, startedAt }: ProxyRecord): ProxyRecord | undefined =>
      open.find((other) => other.id === id && other.client === client && other.startedAt === startedAt);
    const proxied = (await this.proxyRecords()).filter((record) => !onlyClosed(earlier(record), record));
    const refused = (await this.outages.attempts()).filter(duringStep);
    return [
      ...refused.map((attempt) => fromRefusedAttempt(attempt, this.nameOf(attempt.destination) ?? attempt.destination)),
      ...this.lookUps.since(since),
      ...attempts.filter(duringStep).flatMap((attempt) => this.fromAttempt(attempt)),
      ...proxied.map(fromProxyRecord).filter(activeSince(since)),
    ];
  }

  async beginStep(): Promise<number> {
    const open = (await this.proxyRecords()).filter(({ endedAt }) => endedAt === undefined);
    // A later millisecond than anything that was just seen.
    const since = Date.now() + 1;
    this.openAtStep.set(since, open);
    return since;
  }

  faultHits(): Record<string, number> {
    return Object.fromEntries(this.proxies().flatMap((proxy) => Object.entries(proxy.faultHits())));
  }

  async bytesRelayed(proxyAddress: string): Promise<number> {
    const records = (await this.listening.get(proxyAddress)?.proxy.records()) ?? [];
    return records.reduce((sum, { bytesDown }) => sum + bytesDown, 0);
  }

  async close(): Promise<void> {
    await Promise.all([...this.proxies().map((proxy) => proxy.close()), this.outages.remove()]);
  }

  private async proxyRecords(): Promise<ProxyRecord[]> {
    return (await Promise.all(this.proxies().map(async (proxy) => proxy.records()))).flat();
  }

  private proxies(): GatewayProxy[] {
    return [...this.listening.values()].map(({ proxy }) => proxy);
  }

  private async updateProxy(entry: ProxyEntry): Promise<void> {
    const { address: host, port } = entry;
    const usual = proxyConfigOf(entry, this.network.proxies);
    const config = this.network.nodes.some(({ link }) => link?.mtu) ? withLongChains(usual) : usual;
    const running = this.listening.get(host);
    const program = programFor(entry, this.network.proxyProgram);
    if (running?.port === port && running.program === program) return running.proxy.configure(config);

    await running?.proxy.close();
    const resolve = (name: string): Promise<string | undefined> => this.resolveForProxy(host, name);
    const proxy = await startProxyProgram[program]({
      host,
      port,
      config,
      nameServer: this.nameServer,
      resolve,
      reachable: () => this.reachableFrom(host),
      windowsSchemes: () => this.proxyAt(host)?.windowsSchemes ?? [],
    });
    this.listening.set(host, { port, program, proxy });
  }

  private entries(): { name: string; address: string }[] {
    return [...this.network.proxies, ...this.network.nodes, ...this.network.hosts];
  }

  private nameOf(address: string): string | undefined {
    return this.entries().find((entry) => entry.address === address)?.name;
  }

  private proxyAt(address: string): ProxyEntry | undefined {
    return this.network.proxies.find((proxy) => proxy.address === address);
  }

  private answerFor(sender: string, name: string): DnsAnswer {
    const proxy = this.proxyAt(sender);
    if (proxy?.unreachable.includes(name)) return "NXDOMAIN";
    const isForOther = (asker?: string): boolean => asker === (proxy ? "node" : "proxy");
    const override = this.network.dns.findLast((entry) => entry.name === name && !isForOther(entry.asker));
    const answer = override?.answer ?? this.usualAnswer(sender, name);
    if (!proxy || typeof answer === "string") return answer;
    // A proxy dials over IPv4, and so reaches a host that only an AAAA record names.
    const addresses = answer.addresses.map(ipv4Of);
    // It gets just one, because Squid would dial any address of a name that has one in the lab.
    return { addresses: [addresses.find((one) => this.reachableFrom(sender).includes(one)) ?? addresses[0]!] };
  }

  /** A node without IPv6 gets no AAAA record, so that it sees the same lab whatever its neighbours have. */
  private usualAnswer(sender: string, name: string): DnsAnswer {
    const address = this.entries().find((entry) => entry.name === name)?.address;
    if (!address) return "NXDOMAIN";
    const dualStack = this.hasIpv6(sender) && this.hasIpv6(address);
    return { addresses: dualStack ? families.map((family) => inFamily(family, address)) : [address] };
  }

  private hasIpv6(address: string): boolean {
    const { hosts, nodes } = this.network;
    return [...hosts, ...nodes.filter(({ ipv6 }) => ipv6)].some((entry) => entry.address === address);
  }

  // An address is no way around the lab's names: a proxy dials this lab's machines and nothing else.
  private async resolveForProxy(proxyAddress: string, host: string): Promise<string | undefined> {
    const answer = isIP(host)
      ? { addresses: [this.entries().find(({ name }) => name === host)?.address ?? ipv4Of(host)] }
      : this.lookUp(proxyAddress, host, "A");
    if (answer === "silence") return new Promise(() => undefined);
    if (typeof answer === "string") return undefined;
    return answer.addresses.find((address) => this.reachableFrom(proxyAddress).includes(address));
  }

  private reachableFrom(proxyAddress: string): string[] {
    const unreachable = this.proxyAt(proxyAddress)?.unreachable ?? [];
    return this.entries()
      .filter(({ name, address }) => !unreachable.includes(name) && !unreachable.map(ipv4Of).includes(address))
      .map(({ address }) => address);
  }

  private fromAttempt({ source, destination, port, verdict, packets, at }: ConnectionAttempt): LabRecord[] {
    if (!this.owns(ipv4Of(source))) return [];
    const host = this.nameOf(ipv4Of(destination)) ?? destination;
    const blocked = verdict !== "passed";
    return [{ seenBy: "firewall", sender: source, at, host, port, request: "SYN", answer: verdict, blocked, packets }];
  }
}
