import { isIP } from "node:net";
import { requireKnownOptions, requireOneOf, UsageError } from "../errors.js";
import {
  askers,
  dnsFailures,
  egressModes,
  type DnsOverride,
  type Egress,
  type HostEntry,
} from "../services/protocol.js";
import type { Cell } from "./cell.js";
import { canBeLabHost, parseRegistry } from "../formats/image-reference.js";

/** Finds the cell's host of that name, or makes it exist. */
export function hostNamed(cell: Cell, text: string): HostEntry {
  const { host: name } = parseRegistry(text);
  if (!canBeLabHost(name)) {
    throw new UsageError(
      `The lab cannot have a host at ${name}, a node's own loopback. Use a name such as registry.corp.test.`,
    );
  }
  const known = cell.network.hosts.find((host) => host.name === name);
  if (known) return known;
  const host = { name, address: cell.rig.pools.hosts.take() };
  cell.network.hosts.push(host);
  cell.networkChanged();
  return host;
}

/** The cell's name server. The last override of a name holds. */
export class LabDns {
  constructor(private readonly cell: Cell) {}

  /** `answer` is a failure, `silence`, or an IPv4 address. It holds for nodes and proxies alike unless `for` names one. */
  set(
    name: string,
    answer: (typeof dnsFailures)[number] | (string & {}),
    options: { for?: DnsOverride["asker"] } = {},
  ): void {
    requireKnownOptions("lab.dns.set()", options, ["for"]);
    const override = {
      name: parseRegistry(name).host,
      answer:
        isIP(answer) === 4
          ? { address: answer }
          : requireOneOf("answer (or give an IPv4 address)", answer, dnsFailures),
      asker: options.for && requireOneOf("value of `for`", options.for, askers),
    };
    this.cell.network.dns.push(override);
    this.cell.networkChanged();
  }

  /** Takes back every override of the name. */
  reset(name: string): void {
    const { network } = this.cell;
    network.dns = network.dns.filter((override) => override.name !== parseRegistry(name).host);
    this.cell.networkChanged();
  }
}

export class LabFirewall {
  constructor(private readonly cell: Cell) {}

  /** What the firewall does with direct traffic to this host's name or address, whatever a node's own `egress`. */
  set(host: string, egress: Egress): void {
    const { hosts, nodes, proxies } = this.cell.network;
    const wanted = parseRegistry(host).host;
    if (
      [...nodes, ...proxies].some(({ name, address }) => wanted === name || wanted === address) &&
      egress !== "open"
    ) {
      throw new UsageError(
        `The firewall always lets nodes reach each other and the proxy, so it cannot block ${host}.`,
      );
    }
    const entry = hosts.find(({ address }) => address === wanted) ?? hostNamed(this.cell, host);
    entry.direct = requireOneOf("egress", egress, egressModes);
    this.cell.networkChanged();
  }
}
