import pLimit from "p-limit";
import { parseColumns, runOnceColumn } from "../../harness/lab/columns.js";
import { Rig } from "../../harness/lab/rig.js";
import { Machine } from "../../harness/node/machine.js";
import { runtimes } from "../../harness/runtimes/index.js";
import { Watchdog } from "../../harness/support/watchdog.js";

let booted = 0;

/** Gives `work` a rig whose gateway and registry have finished starting. */
export async function withRig<T>(work: (rig: Rig) => Promise<T>): Promise<T> {
  const rig = new Rig({ onProgress: console.error });
  try {
    const { gateway, registry } = await rig.start();
    await Promise.all([gateway, registry]);
    return await work(rig);
  } finally {
    await rig.close();
  }
}

/** Boots a node with no lab around it, and removes it. */
async function bareNode(rig: Rig, label: string): Promise<void> {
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
  const machine = await Machine.start(placement, spec, new Watchdog());
  await machine.booted();
  await machine.remove();
  pools.nodes.giveBack([spec]);
}

/** The seconds that it takes to boot and remove a node for each label, with every core kept busy. */
export async function bareNodes(rig: Rig, labels: readonly string[]): Promise<number> {
  const { cores } = await rig.engine();
  const startedAt = performance.now();
  await pLimit(2 * cores).map(labels, (label) => bareNode(rig, label));
  return (performance.now() - startedAt) / 1000;
}
