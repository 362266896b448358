import type { Egress } from "../../evidence/network-terms.js";
import type { AddressPlan, LabNetwork } from "../protocol.js";

export const table = "ip pullrig";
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

function recordingChain(verdict: FirewallVerdict): string {
  return `
  set ${verdict} {
    type ipv4_addr . inet_service . ipv4_addr . inet_service
    flags dynamic, timeout; timeout ${attemptLifetimeHours}h; size 65535
  }
  chain ${verdict} {
    tcp flags & (syn | ack) == syn add @${verdict} { ip saddr . tcp sport . ip daddr . tcp dport counter }
    ${actionOf[verdict]}
  }`;
}

/** The rules never change: labs come and go as elements of the maps. No state is tracked, so none outlives a lab. */
export function ruleset({ gateway, registry, hosts }: AddressPlan): string {
  return `
table ${table} {
  map paths { type ipv4_addr . ipv4_addr : verdict; }
  map otherwise { type ipv4_addr : verdict; }
  map upstreams { type ipv4_addr . inet_service : verdict; }
  ${firewallVerdicts.map(recordingChain).join("")}
  # The server behind a site talks with the front end alone, and cannot open a connection to it.
  chain upstream {
    ip saddr ${registry} accept
    ip daddr ${registry} tcp flags & (syn | ack) != syn accept
    ip saddr vmap @otherwise
    meta l4proto tcp reject with tcp reset
  }
  chain forward {
    type filter hook forward priority filter; policy drop
    # Even a SYN that did not come this way opens no connection that the rules forbid.
    ip saddr ${hosts} tcp flags & (syn | ack) == syn | ack ip daddr . ip saddr vmap @paths
    ip saddr ${hosts} accept
    ip daddr . tcp dport vmap @upstreams
    ip daddr ${registry} ip saddr . tcp sport vmap @upstreams
    ip saddr . ip daddr vmap @paths
    ip saddr vmap @otherwise
  }
  chain input {
    type filter hook input priority filter; policy drop
    iif lo accept
    ip saddr ${hosts} accept
    ip daddr ${gateway} udp dport 53 accept
    ip saddr . ip daddr vmap @paths
    ip saddr vmap @otherwise
  }
  # Packets leave by the interface that they came in on, so the kernel would tell nodes to go around the firewall.
  # send_redirects cannot stop it: eth0's own value counts, and no sysctl reaches that on every engine.
  chain output {
    type filter hook output priority filter; policy accept
    icmp type redirect drop
    ip daddr . tcp dport vmap @upstreams
  }
}`;
}

function* labElements({
  proxies,
  nodes,
  hosts,
  upstreams = [],
}: LabNetwork): Generator<[key: string, verdict: string]> {
  for (const { address, port } of upstreams) yield [`upstreams { ${address} . ${port}`, "goto upstream"];
  for (const { address, egress } of nodes) {
    // Even an open node reaches only what its own lab has.
    yield [`otherwise { ${address}`, `goto ${egress === "drop" ? "dropped" : "rejected"}`];
    for (const proxy of proxies) yield [`paths { ${address} . ${proxy.address}`, "accept"];
    for (const peer of nodes) yield [`paths { ${address} . ${peer.address}`, "goto passed"];
    for (const host of hosts)
      yield [`paths { ${address} . ${host.address}`, `goto ${verdictOf[host.direct ?? egress]}`];
  }
}

export type Elements = ReadonlyMap<string, string>;

export function elementsFor(labs: readonly LabNetwork[]): Elements {
  return new Map(labs.flatMap((lab) => [...labElements(lab)]));
}

/** The nft commands that turn one set of elements into the other. */
export function changesBetween(current: Elements, wanted: Elements): string[] {
  const missingFrom = (other: Elements) => (entry: [string, string]) => other.get(entry[0]) !== entry[1];
  return [
    ...[...current].filter(missingFrom(wanted)).map(([key]) => `delete element ${table} ${key} }`),
    ...[...wanted].filter(missingFrom(current)).map(([key, verdict]) => `add element ${table} ${key} : ${verdict} }`),
  ];
}
