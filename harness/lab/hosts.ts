import { isIP, isIPv6 } from "node:net";
import ipaddr from "ipaddr.js";
import type { KeyPair } from "../../proxy/certificate-authority.js";
import { parseHost } from "../../proxy/address.js";
import { newAuthority } from "../../proxy/certificates.js";
import { listOf } from "../../proxy/checks.js";
import { parsePattern } from "../../proxy/pattern.js";
import { requireKnownOptions, requireOneOf, UsageError } from "../support/errors.js";
import { egressModes, type Egress } from "../evidence/network-terms.js";
import { inFamily, ipv4Of } from "../services/families.js";
import { askers, dnsFailures, type DnsAnswer, type DnsOverride, type HostEntry } from "../services/protocol.js";
import type { LabState } from "./lab-state.js";
import { canBeLabHost, hostOf } from "../formats/image-reference.js";

/** For a new node or container. */
export function requireFreeName({ network }: LabState, kind: "node" | "container", name: string): void {
  if (/^[a-z\d][a-z\d.-]{0,62}$/.test(name) && !network.nodes.some((node) => node.name === name)) return;
  throw new UsageError(`A ${kind} cannot be named "${name}". Give a lower-case hostname that is not in use.`);
}

function isRoutable(ipv6: string): boolean {
  return !["unspecified", "loopback", "linkLocal", "multicast"].includes(ipaddr.parse(ipv6).range());
}

/** Finds the lab's host of that name, or makes it exist. `name` is a parsed host, with no port. */
export function hostNamed(state: LabState, name: string): HostEntry {
  if (isIPv6(name) ? !isRoutable(name) : !canBeLabHost(name)) {
    throw new UsageError(
      `The lab cannot have a host at ${name}, a node's own loopback or link. Use a name such as registry.corp.test.`,
    );
  }
  const known = state.network.hosts.find((host) => host.name === name);
  if (known) return known;
  const host = { name, address: state.shared.pools.hosts.take() };
  state.network.hosts.push(host);
  state.services.networkChanged();
  return host;
}

export function addressOf(state: LabState, host: string, options: { ipv6?: boolean }): string {
  requireKnownOptions("lab.addressOf()", options, ["ipv6"]);
  const name = hostOf(host);
  if (!options.ipv6) return hostNamed(state, name).address;
  const { nodes, proxies } = state.network;
  const machine = [...nodes, ...proxies].find((one) => one.name === name);
  if (machine && !("ipv6" in machine && machine.ipv6)) {
    throw new UsageError(`${name} has no IPv6 address. Only hosts have one, and nodes made with { ipv6: true }.`);
  }
  return inFamily(6, (machine ?? hostNamed(state, name)).address);
}

function parseAnswer(answer: string | readonly string[]): DnsAnswer {
  if (!Array.isArray(answer) && !isIP(String(answer)))
    return requireOneOf("answer (or give an IPv4 or IPv6 address)", answer as string, dnsFailures);
  const addresses = [answer].flat().map((text) => (isIP(text) ? parseHost(text) : undefined));
  if (addresses.length > 0 && addresses.every((address) => address !== undefined)) return { addresses };
  throw new UsageError(
    `lab.dns.set() cannot answer with ${JSON.stringify(answer)}. Give one or more IP addresses, with no brackets or zone.`,
  );
}

/** The lab's name server. The last override of a name holds. */
export class LabDns {
  constructor(private readonly state: LabState) {}

  /**
   * `answer` is a failure, `silence`, or all of the name's addresses, so one IPv6 address leaves it with no A record.
   * It holds for nodes and proxies alike unless `for` names one.
   */
  set(
    name: string,
    answer: (typeof dnsFailures)[number] | (string & {}) | readonly string[],
    options: { for?: DnsOverride["asker"] } = {},
  ): void {
    requireKnownOptions("lab.dns.set()", options, ["for"]);
    const override = {
      name: hostOf(name),
      answer: parseAnswer(answer),
      asker: options.for && requireOneOf("value of `for`", options.for, askers),
    };
    this.state.network.dns.push(override);
    this.state.services.networkChanged();
  }

  /** Takes back every override of the name. */
  reset(name: string): void {
    const { network } = this.state;
    network.dns = network.dns.filter((override) => override.name !== hostOf(name));
    this.state.services.networkChanged();
  }
}

export class LabFirewall {
  private authority?: Promise<KeyPair>;

  constructor(private readonly state: LabState) {}

  /** What the firewall does with direct traffic to this host, whatever a node's own `egress`. An address limits it to that family. */
  set(host: string, egress: Egress): void {
    setEgress(this.state, hostOf(host), egress);
  }

  /** Decrypts the direct TLS that it lets out, under a CA of its own, which no node trusts yet. Gives that CA, in PEM. */
  async intercept(options: { except?: string[] } = {}): Promise<string> {
    requireKnownOptions("lab.firewall.intercept()", options, ["except"]);
    const except = listOf("except", options.except);
    for (const pattern of except) parsePattern(pattern);
    const { network, shared } = this.state;
    const authority = await (this.authority ??= newAuthority("Corporate firewall CA"));
    network.inspection = { authority, except, clients: shared.plan.nodes, trusts: shared.authority.cert };
    sendInspection(this.state);
    await this.state.settled();
    return authority.cert;
  }
}

/** The next step waits for it. */
function sendInspection(state: LabState): void {
  const { inspection, hosts } = state.network;
  if (!inspection) return;
  const except = [...inspection.except, ...hosts.filter(({ internal }) => internal).map(({ address }) => address)];
  void state.services.queuePublish(() =>
    state.services.askRegistry((registry) => registry.inspect(state.id, { ...inspection, except })),
  );
}

/** Nodes reach the host directly, and the firewall does not decrypt what they say to it. */
export function placeInside(state: LabState, host: string): void {
  setEgress(state, hostNamed(state, host).name, "open").internal = true;
  sendInspection(state);
}

function setEgress(state: LabState, host: string, egress: Egress): HostEntry {
  const { hosts, nodes, proxies } = state.network;
  if (
    [...nodes, ...proxies].some(({ name, address }) => host === name || ipv4Of(host) === address) &&
    egress !== "open"
  ) {
    throw new UsageError(`The firewall always lets nodes reach each other and the proxy, so it cannot block ${host}.`);
  }
  requireOneOf("egress", egress, egressModes);
  const isName = hosts.some(({ name }) => name === host);
  const addressed = isName ? undefined : hosts.find(({ address }) => address === ipv4Of(host));
  const entry = addressed ?? hostNamed(state, host);
  if (!addressed || !isIPv6(host)) entry.direct = egress;
  if (!addressed || isIPv6(host)) entry.directIpv6 = egress;
  state.services.networkChanged();
  return entry;
}
