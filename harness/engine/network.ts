import { randomInt } from "node:crypto";
import ipaddr from "ipaddr.js";
import { networkInterfaces } from "node:os";
import { messageOf, RigError } from "../support/errors.js";
import type { Engine } from "./connect.js";
import { ownerLabels } from "./ownership.js";

export interface EngineNetwork {
  name: string;
  /** A /20. */
  subnet: string;
}

// 198.18.0.0/15 is set aside for test networks, and is routed nowhere on the internet.
const subnets = Array.from({ length: 32 }, (_, index) => `198.${18 + (index >> 4)}.${(index % 16) * 16}.0/20`);

function overlap(first: string, second: string): boolean {
  const [[a, aBits], [b, bBits]] = [ipaddr.parseCIDR(first), ipaddr.parseCIDR(second)];
  return a.kind() === b.kind() && a.match(b, Math.min(aBits, bBits));
}

/** The host has no address in a lab, so a subnet that it uses would work. It would only confuse whoever reads a route. */
function freeOnHostFirst(): string[] {
  const used = Object.values(networkInterfaces()).flatMap((entries = []) => entries.flatMap(({ cidr }) => cidr ?? []));
  const start = randomInt(subnets.length);
  const inUse = (subnet: string): number => Number(used.some((cidr) => overlap(cidr, subnet)));
  return [...subnets.slice(start), ...subnets.slice(0, start)].sort((a, b) => inUse(a) - inUse(b));
}

export async function createEngineNetwork({ docker }: Engine, runId: string): Promise<EngineNetwork> {
  const name = `pullrig-${runId}`;
  for (const subnet of freeOnHostFirst()) {
    try {
      await docker.createNetwork({
        Name: name,
        Driver: "bridge",
        Internal: true,
        IPAM: { Driver: "default", Config: [{ Subnet: subnet }] },
        // The host gets no address on the bridge, so nothing in the lab can reach it or be routed by it.
        Options: { "com.docker.network.bridge.inhibit_ipv4": "true" },
        Labels: ownerLabels(runId),
      });
      return { name, subnet };
    } catch (error) {
      // Only the engine can say without a race that a subnet is taken.
      if (!/overlap/i.test(messageOf(error))) throw error;
    }
  }
  throw new RigError("No /20 of 198.18.0.0/15 is free on the engine. Run `pullrig clean`, or let other runs end.");
}
