import { spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { acquireEngine } from "../../harness/engine/connect.js";
import { allImageSpecs } from "../../harness/engine/images/index.js";
import { packagePath } from "../../harness/paths.js";
import { resultsIn } from "../testing/cli.js";
import { needs, skipWithout } from "../testing/host-needs.js";
import { newestLts } from "../testing/newest-lts.js";
import { shell } from "../testing/package.js";
import { startStockEngine } from "../testing/stock-engine.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

function keepCoresBusy() {
  // Each ends by itself if this process does.
  const spin = "const parent = process.ppid; while (process.ppid === parent) for (let i = 0; i < 1e8; i++);";
  for (let core = 0; core < availableParallelism(); core++) {
    const spinner = spawn(process.execPath, ["--eval", spin], { stdio: "ignore" });
    onTestFinished(() => void spinner.kill());
  }
}

/** The results stay in pullrig-results/soak/NAME, for a look at any cell that differed. */
async function expectAllToPass(name, args, { node = process.execPath, env = {} } = {}) {
  const out = `pullrig-results/soak/${name}`;
  const command = [node, "bin/pullrig.js", "run", ...args, "--out", out];
  const { status, stdout, stderr } = await shell(packagePath(), command, env);
  const { cells, seconds } = resultsIn(packagePath(), out);
  const runs = cells
    .filter(({ verdict }) => verdict !== "skipped")
    .map(({ repeats, verdict }) => {
      return repeats ?? { runs: 1, passed: Number(verdict === "pass") };
    });
  const total = (key) => runs.reduce((sum, counts) => sum + counts[key], 0);
  console.log(`${name}: ${total("passed")} of ${total("runs")} cell runs passed, in ${Math.round(seconds)} s`);
  expect({ status, stderr }, stdout.slice(-20_000)).toEqual({ status: 0, stderr: "" });
  if (args.length > 0) return;
  // A message that varies from run to run would make CI's check of the catalogue flaky.
  const catalogue = await shell(packagePath(), [process.execPath, "scripts/catalogue.js", "--check", out]);
  expect(catalogue.status, catalogue.stderr).toBe(0);
}

test("the suite with every core busy", () => {
  keepCoresBusy();
  return expectAllToPass("suite-busy", []);
});

test("the suite on the newest LTS of Node", async () => expectAllToPass("suite-lts", [], { node: await newestLts() }));

test("the suite on an engine with its own firewall rules", async (context) => {
  skipWithout(context, needs.ownEngine);
  const stock = await startStockEngine({ size: "6g" });
  onTestFinished(() => stock.kill());
  await stock.takeImages(engine, allImageSpecs);
  await expectAllToPass("suite-firewall", [], { env: stock.env });
});

test("the incidents 4 times with every core busy", () => {
  keepCoresBusy();
  return expectAllToPass("incidents-busy", ["incidents", "--repeat", "4"]);
});

test("the incidents 16 times", () => expectAllToPass("incidents", ["incidents", "--repeat", "16"]));
