import pLimit from "p-limit";
import type { CellResult } from "../../harness/evidence/results.js";
import { parseColumns, runOnceColumn } from "../../harness/lab/columns.js";
import { Rig } from "../../harness/lab/rig.js";
import { Machine } from "../../harness/node/machine.js";
import { runtimes } from "../../harness/runtimes/index.js";
import { Watchdog } from "../../harness/support/watchdog.js";

const sampledNodesPerCore = 16;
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

/**
 * The least that these cells could take: the time to boot and remove their nodes, or their longest step. The nodes' time is
 * scaled up from a sample with the same mix of versions, at the best of three concurrencies.
 */
export async function floorOf(
  rig: Rig,
  cells: readonly CellResult[],
): Promise<{ seconds: number; description: string }> {
  const { cores } = await rig.engine();
  const nodes = cells.flatMap(({ label, boots = [] }) => boots.map(() => label)).sort();
  const stride = Math.ceil(nodes.length / (sampledNodesPerCore * cores));
  const sample = nodes.filter((_, index) => index % stride === 0);

  const longestStep = Math.max(0, ...cells.flatMap(({ steps }) => steps.map(({ seconds }) => seconds)));
  let best = { seconds: Infinity, description: "" };
  for (const concurrency of [cores, 2 * cores, 4 * cores]) {
    const startedAt = performance.now();
    await pLimit(concurrency).map(sample, (label) => bareNode(rig, label));
    const seconds = (((performance.now() - startedAt) / 1000) * nodes.length) / sample.length;
    const description = `booting and removing ${nodes.length} bare nodes, ${concurrency} at a time, from a sample of ${sample.length}`;
    if (seconds < best.seconds) best = { seconds, description };
  }
  return best.seconds > longestStep ? best : { seconds: longestStep, description: "the longest step" };
}
