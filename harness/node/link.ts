import type { Link } from "../services/protocol.js";
import { requireKnownOptions, UsageError } from "../support/errors.js";

export interface LinkOptions {
  /**
   * From 576 to 1499. Larger IP packets are dropped in both directions, with no ICMP message and no record. The node's
   * own MTU stays 1500. Lowering that cures it, and so does clamping TCP's segment size in both directions.
   */
  mtu?: number;
  /** From 8kbit to 1000mbit in each direction, for all the node's traffic. The usual test image is about 1.2 MB. */
  rate?: `${number}${"kbit" | "mbit"}`;
}

/** Every IPv4 host must take packets of this size. */
const leastMtu = 576;
const ethernetMtu = 1500;
const ethernetHeaderBytes = 14;

function bitsPerSecondOf(rate: unknown): number {
  const [, count, prefix = ""] = /^([\d.]+)([km])bit$/.exec(String(rate)) ?? [];
  const bits = Math.round(Number(count) * (prefix === "k" ? 1e3 : 1e6));
  if (bits >= 8e3 && bits <= 1e9) return bits;
  throw new UsageError(
    `The link's rate cannot be ${JSON.stringify(rate)}. Give a string with its unit, from "8kbit" to "1000mbit".`,
  );
}

export function parseLink(options: LinkOptions): Link {
  requireKnownOptions('"link" of lab.node()', options, ["mtu", "rate"]);
  const { mtu, rate } = options;
  if (mtu !== undefined && !(Number.isInteger(mtu) && mtu >= leastMtu && mtu < ethernetMtu)) {
    throw new UsageError(
      `The link's mtu cannot be ${JSON.stringify(mtu)}. Give a whole number from ${leastMtu} to ${ethernetMtu - 1}, since the node's own MTU is ${ethernetMtu}.`,
    );
  }
  return { mtu, bitsPerSecond: rate === undefined ? undefined : bitsPerSecondOf(rate) };
}

/**
 * The queueing discipline, in tc's words, that makes an interface send as the link does.
 *
 * The kernel passes TCP along in bundles of up to 64 KB, so a firewall rule on a packet's length cannot tell what would be
 * on the wire. tbf splits a bundle into its packets, and silently drops a packet that is larger than its peak bucket.
 */
function queueFor({ mtu = ethernetMtu, bitsPerSecond = 10e9 }: Link): string {
  const bytesIn = (seconds: number, least: number): number =>
    Math.max(least, Math.round((bitsPerSecond / 8) * seconds));
  // The burst makes up for a late timer, and the limit holds at least TCP's first window.
  const bucket = `rate ${bitsPerSecond}bit burst ${bytesIn(0.02, 2 * ethernetMtu)} limit ${bytesIn(0.25, 32 * 1024)}`;
  return `tbf ${bucket} peakrate 100gbit mtu ${mtu + ethernetHeaderBytes}`;
}

/** For the uplink's router. Neither the node's own settings nor its reboot reach there. */
export function linkCommands(link: Link | undefined): string[] {
  return link ? ["node", "uplink"].map((device) => `tc qdisc add dev ${device} root ${queueFor(link)}`) : [];
}
