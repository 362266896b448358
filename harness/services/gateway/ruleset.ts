import ipaddr from "ipaddr.js";
import type { Egress } from "../../evidence/network-terms.js";
import { inFamily, nftFamily, type Family } from "../families.js";
import { tunnelPort } from "../ipv6-tunnel.js";
import type { AddressPlan, LabNetwork } from "../protocol.js";

export const tableOf = (family: Family): string => `${nftFamily[family]} pullrig`;
export const firewallVerdicts = ["passed", "dropped", "rejected"] as const;
export type FirewallVerdict = (typeof firewallVerdicts)[number];

/** Attempts are kept in sets whose elements expire. The time left on an element tells when it was added. */
export const attemptLifetimeHours = 24;

const verdictOf: Record<Egress, FirewallVerdict> = { open: "passed", drop: "dropped", reject: "rejected" };
const actionOf: Record<FirewallVerdict, string> = {
  passed: "accept",
  dropped: "drop",
  rejected: "meta l4proto tcp reject with tcp reset; reject",
};

function recordingChain(family: Family, verdict: FirewallVerdict): string {
  const [ip, address] = [nftFamily[family], `ipv${family}_addr`];
  return `
  set ${verdict} {
    type ${address} . inet_service . ${address} . inet_service
    flags dynamic, timeout; timeout ${attemptLifetimeHours}h; size 65535
  }
  chain ${verdict} {
    tcp flags & (syn | ack) == syn add @${verdict} { ${ip} saddr . tcp sport . ${ip} daddr . tcp dport counter }
    ${actionOf[verdict]}
  }`;
}

/**
 * Keeps the tunnels that carry IPv6 to their purpose. Whoever could send to one could put any packet into it.
 * Each rule goes in front of the one before it.
 * At bit 224 of the UDP packet is the inner frame's type, and at bit 304 its IPv6 source.
 */
function tunnelRules({ registry, hosts }: AddressPlan): string {
  return `
add map ${tableOf(4)} tunnels { typeof ip saddr . @th,304,128 : verdict; }
insert rule ${tableOf(4)} input udp dport ${tunnelPort} drop
insert rule ${tableOf(4)} input udp dport ${tunnelPort} @th,224,16 0x86dd ip saddr . @th,304,128 vmap @tunnels
insert rule ${tableOf(4)} input udp dport ${tunnelPort} ip saddr ${registry} accept
insert rule ${tableOf(4)} forward ip daddr ${hosts} udp dport ${tunnelPort} drop
`;
}

/** The rules never change: labs come and go as elements of the maps. No state is tracked, so none outlives a lab. */
export function ruleset(family: Family, plan: AddressPlan): string {
  const [ip, address] = [nftFamily[family], `ipv${family}_addr`];
  const [gateway, registry, hosts] = [plan.gateway, plan.registry, plan.hosts].map((one) => inFamily(family, one));
  return `
table ${tableOf(family)} {
  map paths { type ${address} . ${address} : verdict; }
  map otherwise { type ${address} : verdict; }
  map upstreams { type ${address} . inet_service : verdict; }
  ${firewallVerdicts.map((verdict) => recordingChain(family, verdict)).join("")}
  # The server behind a site talks with the front end alone, and cannot open a connection to it.
  chain upstream {
    ${ip} saddr ${registry} accept
    ${ip} daddr ${registry} tcp flags & (syn | ack) != syn accept
    ${ip} saddr vmap @otherwise
    meta l4proto tcp reject with tcp reset
  }
  chain forward {
    type filter hook forward priority filter; policy drop
    # Even a SYN that did not come this way opens no connection that the rules forbid.
    ${ip} saddr ${hosts} tcp flags & (syn | ack) == syn | ack ${ip} daddr . ${ip} saddr vmap @paths
    ${ip} saddr ${hosts} accept
    ${ip} daddr . tcp dport vmap @upstreams
    ${ip} daddr ${registry} ${ip} saddr . tcp sport vmap @upstreams
    ${ip} saddr . ${ip} daddr vmap @paths
    ${ip} saddr vmap @otherwise
  }
  chain input {
    type filter hook input priority filter; policy drop
    iif lo accept
    ${ip} saddr ${hosts} accept
    ${ip} daddr ${gateway} udp dport 53 accept
    ${ip} saddr . ${ip} daddr vmap @paths
    ${ip} saddr vmap @otherwise
  }
  # Packets leave by the interface that they came in on, so the kernel would tell nodes to go around the firewall.
  # send_redirects cannot stop it: eth0's own value counts, and no sysctl reaches that on every engine.
  chain output {
    type filter hook output priority filter; policy accept
    ${family === 4 ? "icmp type redirect" : "icmpv6 type nd-redirect"} drop
    ${ip} daddr . tcp dport vmap @upstreams
  }
}
${family === 6 ? tunnelRules(plan) : ""}`;
}

/** Proxies and the servers behind sites have only IPv4. */
function machinesWith(
  family: Family,
  { proxies, nodes, upstreams = [] }: LabNetwork,
): Required<Pick<LabNetwork, "proxies" | "nodes" | "upstreams">> {
  return family === 4
    ? { proxies, nodes, upstreams }
    : { proxies: [], nodes: nodes.filter(({ ipv6 }) => ipv6), upstreams: [] };
}

function asNumber(address: string): string {
  return `0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString("hex")}`;
}

function* labElements(family: Family, lab: LabNetwork): Generator<[key: string, verdict: string]> {
  const element = (map: string, ...addresses: string[]): string =>
    `${tableOf(family)} ${map} { ${addresses.map((address) => inFamily(family, address)).join(" . ")}`;
  const { proxies, nodes, upstreams } = machinesWith(family, lab);
  for (const { address, port } of upstreams) yield [`${element("upstreams", address)} . ${port}`, "goto upstream"];
  for (const { address, egress } of nodes) {
    if (family === 6) yield [`${tableOf(4)} tunnels { ${address} . ${asNumber(inFamily(6, address))}`, "accept"];
    // Even an open node reaches only what its own lab has.
    yield [element("otherwise", address), `goto ${egress === "drop" ? "dropped" : "rejected"}`];
    for (const proxy of proxies) yield [element("paths", address, proxy.address), "accept"];
    for (const peer of nodes) yield [element("paths", address, peer.address), "goto passed"];
    for (const host of lab.hosts) {
      const direct = family === 4 ? host.direct : host.directIpv6;
      yield [element("paths", address, host.address), `goto ${verdictOf[direct ?? egress]}`];
    }
  }
}

export type Elements = ReadonlyMap<string, string>;

export function elementsFor(families: readonly Family[], labs: readonly LabNetwork[]): Elements {
  return new Map(families.flatMap((family) => labs.flatMap((lab) => [...labElements(family, lab)])));
}

/** The nft commands that turn one set of elements into the other. */
export function nftChanges(current: Elements, wanted: Elements): string[] {
  const missingFrom = (other: Elements) => (entry: [string, string]) => other.get(entry[0]) !== entry[1];
  return [
    ...[...current].filter(missingFrom(wanted)).map(([key]) => `delete element ${key} }`),
    ...[...wanted].filter(missingFrom(current)).map(([key, verdict]) => `add element ${key} : ${verdict} }`),
  ];
}
