import { isIP } from "node:net";
import type { AddressPlan, LabNetwork } from "../services/protocol.js";

/**
 * The nftables rules by which a node turns outside addresses into the lab's, or undefined if the lab has none.
 * They act in the node's output hook, so no packet leaves it with such an address on it.
 */
export function translationRules(
  network: LabNetwork,
  plan: AddressPlan,
  named?: Record<string, string>,
): string | undefined {
  const entries = [...network.proxies, ...network.hosts];
  const pairs = [
    ...entries.filter(({ name }) => isIP(name)).map(({ name, address }) => [name, address]),
    ...Object.entries(named ?? {}).map(([outside, host]) => [
      outside,
      entries.find(({ name }) => name === host)?.address,
    ]),
  ];
  if (!named && pairs.length === 0) return undefined;
  // Adding the table first lets the deletion work the first time too.
  return `add table ip pullrig
delete table ip pullrig
table ip pullrig {
  chain output {
    type nat hook output priority -100
    ${pairs.map(([outside, inside = plan.nowhere]) => `ip daddr ${outside} dnat to ${inside}`).join("\n    ")}
    ip daddr != { 127.0.0.0/8, ${plan.subnet} } dnat to ${plan.nowhere}
  }
}`;
}
