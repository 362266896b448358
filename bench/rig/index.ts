import { acquireEngine } from "../../harness/engine/connect.js";
import { packagePath } from "../../harness/support/paths.js";
import { oneScenario, pullrig, timeNode, timeRun } from "./command.js";
import { inTurns, row, tableOf } from "./figures.js";

const fewCells = 12;

async function startUp(): Promise<string[][]> {
  const commands = [["--help"], ["list"], ["explain", packagePath("docs/examples/pull.log")]];
  const contenders = [["--eval", ""], ...commands.map((args) => [pullrig, ...args])];
  const [empty = NaN, ...times] = await inTurns(
    9,
    contenders.map((args) => async () => (await timeNode(args)).seconds * 1000),
  );
  return commands.map(([name], index) => row(`\`${name}\` (ms)`, times[index] ?? NaN, "an empty Node", empty));
}

async function tenfold(): Promise<string[][]> {
  const few = await timeRun([...oneScenario, "--repeat", String(fewCells)]);
  const many = await timeRun([...oneScenario, "--repeat", String(10 * fewCells)]);
  const [name, against] = [`${10 * fewCells} cells`, `${fewCells} cells`];
  return [
    row(`${name} (s each)`, many.seconds / (10 * fewCells), against, few.seconds / fewCells),
    row(`${name} (peak MB)`, many.peakMegabytes, against, few.peakMegabytes),
  ];
}

export async function benchRig(): Promise<void> {
  // A private engine would otherwise start and stop with each run.
  const engine = await acquireEngine();
  try {
    await timeNode([pullrig, "images", "build", "--containerd", "1.7"]);
    console.error("Measuring: start-up, and ten times the cells");
    console.log(tableOf([...(await startUp()), ...(await tenfold())]));
  } finally {
    await engine.release();
  }
}
