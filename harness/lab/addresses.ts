import ipaddr from "ipaddr.js";
import { RigError } from "../support/errors.js";
import type { AddressPlan } from "../services/protocol.js";

function offsetFrom(cidr: string, offset: number): string {
  const [a, b, c = 0] = ipaddr.IPv4.parseCIDR(cidr)[0].octets;
  return `${a}.${b}.${c + (offset >> 8)}.${offset & 255}`;
}

/** Divides the lab's /20. A stock engine drops bridged packets for any other subnet, so the "internet" lies in it too. */
export function planAddresses(subnet: string): AddressPlan {
  return {
    subnet,
    // The engine keeps the first address for itself, and does not use it.
    nowhere: offsetFrom(subnet, 1),
    gateway: offsetFrom(subnet, 2),
    registry: offsetFrom(subnet, 3),
    proxies: `${offsetFrom(subnet, 512)}/23`,
    nodes: `${offsetFrom(subnet, 1024)}/22`,
    hosts: `${offsetFrom(subnet, 2048)}/21`,
  };
}

/** Hands out the addresses of a range. One that was given back is the last to be used again. */
export class AddressPool {
  private readonly free: string[];

  constructor(private readonly range: string) {
    const size = 2 ** (32 - ipaddr.IPv4.parseCIDR(range)[1]);
    const all = Array.from({ length: size }, (_, offset) => offsetFrom(range, offset));
    this.free = all.filter((address) => !/\.(0|255)$/.test(address));
  }

  take(): string {
    const address = this.free.shift();
    if (!address) throw new RigError(`The lab has no address left in ${this.range}. Lower --concurrency.`);
    return address;
  }

  giveBack(addresses: readonly { address: string }[]): void {
    this.free.push(...addresses.map(({ address }) => address));
  }
}
