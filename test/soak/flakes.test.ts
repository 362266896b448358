import { spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { acquireEngine } from "../../harness/engine/connect.js";
import { allImageSpecs } from "../../harness/engine/images/index.js";
import { defaultNode } from "../../harness/engine/images/recipes.js";
import { imageWith } from "../../harness/lab/boot-node.js";
import { parseColumns } from "../../harness/lab/columns.js";
import { packagePath } from "../../harness/support/paths.js";
import { resultsIn } from "../testing/cli.js";
import { needs, skipWithout } from "../testing/host-needs.js";
import { newestLts } from "../testing/newest-lts.js";
import { shell, succeed } from "../testing/package.js";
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

/** Gives the folder of the results, which stays for a look at any cell that differed. */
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
  return out;
}

/** An engine with its own firewall rules has no network, so it is given every image that the scenarios use. */
async function stockEngineForTheSuite() {
  const stock = await startStockEngine();
  onTestFinished(() => stock.kill());
  const otherNodes = parseColumns().flatMap((column) =>
    ["kubernetes", "docker", "podman"].map((extra) => imageWith(extra, column)),
  );
  const withCntlm = { kind: "own", node: defaultNode, containerd: true, packages: ["cntlm"] };
  await stock.takeImages(engine, [...allImageSpecs, ...otherNodes, withCntlm]);
  return stock;
}

// `npm test` and `npm run test:full` run it with none of these.
test("the suite on the newest LTS of Node and an engine with its own firewall rules, with every core busy", async (context) => {
  skipWithout(context, needs.ownEngine);
  const [node, { env }] = [await newestLts(), await stockEngineForTheSuite()];
  keepCoresBusy();
  const out = await expectAllToPass("suite", [], { node, env });

  // A message that varies from run to run would make CI's check of the catalogue flaky.
  await succeed(packagePath(), [process.execPath, "scripts/catalogue.js", "--check", out]);
});

test("the incidents 3 more times with every core busy", async () => {
  keepCoresBusy();
  await expectAllToPass("incidents-busy", ["incidents", "--repeat", "3"]);
});

test("the incidents 16 times", () => expectAllToPass("incidents", ["incidents", "--repeat", "16"]));
