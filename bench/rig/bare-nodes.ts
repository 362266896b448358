import pLimit from "p-limit";
import { parseColumns, runOnceColumn } from "../../harness/lab/columns.js";
import type { Rig } from "../../harness/lab/rig.js";
import { Machine } from "../../harness/node/machine.js";
import { runtimes } from "../../harness/runtimes/index.js";
import { Watchdog } from "../../harness/watchdog.js";

let booted = 0;

/** Boots a node with no lab around it, and removes it. Gives the seconds of the boot alone. */
export async function bareNode(rig: Rig, label: string): Promise<number> {
  const column = label === runOnceColumn.label ? runOnceColumn : parseColumns(label)[0];
  const [{ placement, pools, authority }, { tag }] = await Promise.all([
    rig.start(),
    rig.image((column ?? runOnceColumn).image),
  ]);
  const spec = {
    role: `bare${++booted}`,
    name: "node",
    address: pools.nodes.take(),
    image: tag,
    runtime: runtimes.containerd,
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
export async function bareNodes(rig: Rig, labels: readonly string[], concurrency: number): Promise<number> {
  const startedAt = performance.now();
  await pLimit(concurrency).map(labels, (label) => bareNode(rig, label));
  return (performance.now() - startedAt) / 1000;
}
