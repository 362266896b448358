import { allImageSpecs } from "../../harness/engine/images/index.js";
import { builtInVersions } from "../../harness/engine/versions.js";
import { Rig } from "../../harness/lab/rig.js";
import { packagePath } from "../../harness/paths.js";
import { bareNode, bareNodes } from "./bare-nodes.js";
import { pullrig, timeNode, timeRun } from "./command.js";
import { inTurns, row, tableOf } from "./figures.js";
import { phaseTable } from "./phases.js";

const oneScenario = ["incidents/ctr-ignores-daemon-proxy", "1b the same node", "--containerd", "1.7"];
const fewCells = 12;

async function startUp(): Promise<string[][]> {
  const commands = [["--help"], ["list"], ["explain", packagePath("docs/examples/pull.log")]];
  const contenders = [["--eval", ""], ...commands.map((args) => [pullrig, ...args])];
  const [empty = NaN, ...times] = await inTurns(
    9,
    contenders.map((args) => async () => (await timeNode(args)).seconds * 1000),
  );
  return commands.map(([name], index) => row(`\`${name}\` (ms)`, times[index] ?? NaN, "an empty Node", empty, "5"));
}

async function oneCell(rig: Rig): Promise<string[]> {
  const [boot = NaN, verdict = NaN] = await inTurns(7, [
    () => bareNode(rig, "1.7"),
    async () => (await timeRun(oneScenario)).verdictSeconds,
  ]);
  return row("One scenario, to its verdict (s)", verdict, "one bare boot", boot, "6");
}

async function bestConcurrency(rig: Rig): Promise<number> {
  const { cores } = await rig.engine();
  const sample = builtInVersions.flatMap(({ label }) => Array<string>(2 * cores).fill(label));
  const choices = [cores, 2 * cores, 4 * cores];
  const times = await inTurns(
    1,
    choices.map((concurrency) => () => bareNodes(rig, sample, concurrency)),
  );
  return choices[times.indexOf(Math.min(...times))] ?? cores;
}

async function tenfold(): Promise<string[][]> {
  const few = await timeRun([...oneScenario, "--repeat", String(fewCells)]);
  const many = await timeRun([...oneScenario, "--repeat", String(10 * fewCells)]);
  const [name, against] = [`${10 * fewCells} cells`, `${fewCells} cells`];
  return [
    row(`${name} (s each)`, many.seconds / (10 * fewCells), against, few.seconds / fewCells, "1"),
    row(`${name} (peak MB)`, many.peakMegabytes, against, few.peakMegabytes, "1"),
  ];
}

/** Its targets are reported, not enforced. */
export async function benchRig(): Promise<boolean> {
  const rig = new Rig({ onProgress: console.error });
  try {
    await Promise.all([rig.start(), ...allImageSpecs.map((spec) => rig.image(spec))]);
    console.error("Measuring: start-up, one scenario, and ten times the cells");
    const small = [...(await startUp()), await oneCell(rig), ...(await tenfold())];

    console.error("Measuring: the whole suite, and then its floor");
    const suite = await timeRun([]);
    const nodes = suite.cells.flatMap(({ label, boots = [] }) => boots.map(() => label));
    const concurrency = await bestConcurrency(rig);
    const slowestWait = Math.max(...suite.cells.flatMap(({ steps }) => steps.map(({ seconds }) => seconds)));
    const floor = Math.max(await bareNodes(rig, nodes, concurrency), slowestWait);

    const whole = row(
      "The whole suite (s)",
      suite.seconds,
      `${nodes.length} bare nodes, ${concurrency} at a time`,
      floor,
      "2",
    );
    console.log(tableOf([whole, ...small]));
    console.log(`\n${phaseTable(suite.cells)}\n\nThe suite's harness peaked at ${suite.peakMegabytes.toFixed(0)} MB.`);
    return true;
  } finally {
    await rig.close();
  }
}
