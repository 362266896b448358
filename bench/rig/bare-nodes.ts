import pLimit from "p-limit";
import { parseTargets, runOnceTarget } from "../../harness/lab/targets.js";
import type { Workshop } from "../../harness/lab/workshop.js";
import { Machine } from "../../harness/node/machine.js";
import { Watchdog } from "../../harness/watchdog.js";

let booted = 0;

/** Boots a node with no cell around it, and removes it. Gives the seconds of the boot alone. */
export async function bareNode(workshop: Workshop, label: string): Promise<number> {
  const target = label === runOnceTarget.label ? runOnceTarget : parseTargets(label)[0];
  const [{ placement, pools, authority }, { tag }] = await Promise.all([
    workshop.rig(),
    workshop.image((target ?? runOnceTarget).image),
  ]);
  const spec = {
    role: `bare${++booted}`,
    name: "node",
    address: pools.nodes.take(),
    image: tag,
    trustedCertificate: authority.cert,
  };
  const startedAt = performance.now();
  const machine = await Machine.start(placement, spec, new Watchdog());
  await machine.booted();
  const seconds = (performance.now() - startedAt) / 1000;
  await machine.remove();
  pools.nodes.giveBack([spec]);
  return seconds;
}

/** The seconds that it takes to boot and remove a node of each of these versions. */
export async function bareNodes(workshop: Workshop, labels: readonly string[], concurrency: number): Promise<number> {
  const startedAt = performance.now();
  await pLimit(concurrency).map(labels, (label) => bareNode(workshop, label));
  return (performance.now() - startedAt) / 1000;
}
