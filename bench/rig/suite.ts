import { acquireEngine } from "../../harness/engine/connect.js";
import { chosenCells, type Settings } from "../settings.js";
import { bareNodes, withRig } from "./bare-nodes.js";
import { pullrig, timeNode, timeRun } from "./command.js";
import { figure, row, tableOf } from "./figures.js";

const sampledNodes = 48;

/** Times the built-in scenarios against booting and removing as many bare nodes, with the same mix of versions. */
export async function benchSuite(settings: Settings): Promise<void> {
  // A private engine would otherwise start and stop with each run.
  const engine = await acquireEngine();
  try {
    const versions = chosenCells({ ...settings, filter: [] });
    await timeNode([pullrig, "images", "build", "--with", "kubernetes,docker,podman", ...versions]);
    console.error("Measuring: the suite");
    const { seconds, peakMegabytes, cells } = await timeRun(chosenCells(settings));

    console.error("Measuring: the floor");
    const nodes = cells.flatMap(({ label, boots = [] }) => boots.map(() => label)).sort();
    const sample = nodes.filter((_, index) => index % Math.ceil(nodes.length / sampledNodes) === 0);
    const floor = ((await withRig((rig) => bareNodes(rig, sample))) * nodes.length) / sample.length;
    const ran = cells.filter(({ verdict }) => verdict !== "skipped");
    console.log(tableOf([row(`${ran.length} cells (s)`, seconds, `${nodes.length} bare nodes`, floor)]));
    console.log(
      `\nThe floor is scaled up from ${sample.length} nodes. The harness peaked at ${figure(peakMegabytes)} MB.\n`,
    );
  } finally {
    await engine.release();
  }
}
