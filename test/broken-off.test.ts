import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { acquireEngine } from "../harness/engine/connect.js";
import { packagePath } from "../harness/support/paths.js";
import { cell, results } from "../harness/report/testing/results.js";
import { ownedBy, project, pullrig, resultsIn, scenarioFile, startPullrig } from "./testing/cli.js";
import { needs, skipWithout } from "./testing/host-needs.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

const green = JSON.stringify(results([cell({ file: "own.scenario.ts", scenario: "a", label: "any", steps: [] })]));
const lastRun = {
  "out/results.json": green,
  ...Object.fromEntries(["junit.xml", "summary.md", "report.html"].map((name) => [`out/${name}`, "1 passed"])),
};
const own = (scenarios) => ({
  "own.scenario.ts": scenarioFile(
    Object.entries(scenarios)
      .map(([name, body]) => `scenario("${name}", { containerd: "any" }, async ({ lab }) => { ${body} });`)
      .join("\n"),
  ),
});
const leftIn = (cwd) => readdirSync(join(cwd, "out")).sort();

function start(context, files, args = []) {
  const cwd = project(context, files);
  const run = startPullrig(["run", "own.scenario.ts", "--out", "out", ...args], { cwd });
  context.onTestFinished(() => void run.child.kill("SIGKILL"));
  return { cwd, run };
}

describe("the last run's files", () => {
  test.for([
    [["run", "broken.scenario.ts"]],
    [["run", "./missing.scenario.ts"]],
    [["run", "--containerd", "1.5"]],
    [["run", "--baseline", "out/reslts.json"]],
    [["merge", "missing"]],
  ])("are gone after %j, and a merge does not pass over that", async ([args], context) => {
    const cwd = project(context, { ...lastRun, "other/results.json": green, "broken.scenario.ts": "scenario(" });
    expect((await pullrig([...args, "--out", "out"], { cwd })).status).toBe(2);
    expect(leftIn(cwd)).toEqual(["results.json.previous"]);
    expect(await pullrig(["merge", "."], { cwd })).toEqual({
      status: 2,
      output: expect.stringContaining("did not finish"),
    });
  });

  test("are gone after kill -9, and still serve as the baseline", async (context) => {
    const files = { ...lastRun, ...own({ a: 'if (process.env.AGAIN) throw 1; console.log("in a"); for (;;);' }) };
    const { cwd, run } = start(context, files, ["--baseline", "out"]);
    await run.printed("in a");
    run.child.kill("SIGKILL");
    await run.ended;
    expect(leftIn(cwd)).toEqual(["results.json.previous"]);

    const args = ["run", "own.scenario.ts", "--out", "out", "--baseline", "out/results.json"];
    expect((await pullrig([...args, "--scenario", "typo"], { cwd })).status).toBe(2);
    expect((await pullrig(args, { cwd, env: { AGAIN: "1" } })).output).toContain("a [any]: pass → fail");
    expect(leftIn(cwd)).toEqual(["junit.xml", "report.html", "results.json", "summary.md"]);
  });
});

describe.concurrent("code that never ends", () => {
  test.for([
    ["a busy loop", 'await lab.node(); console.log("spinning"); for (;;);'],
    [
      "a loop that starts with the interrupt",
      'const node = await lab.node(); console.log("spinning"); for (;;) await node.run("sleep 200").catch(() => {});',
    ],
  ])("one Ctrl-C ends %s", async ([, body], context) => {
    const { cwd, run } = start(context, own({ spins: body }));
    await run.printed("spinning");
    run.child.kill("SIGINT");

    expect((await run.ended).status).toBe(130);
    expect(resultsIn(cwd, "out").cells).toMatchObject([{ verdict: "rig-error", reason: "The run was interrupted." }]);
    expect(await ownedBy(engine, run.child.pid)).toEqual({ containers: [], networks: [] });
  });

  test.for([
    ["run", "for (;;);"],
    ["list", "await new Promise(() => {});"],
    ["shell", "await new Promise(() => setInterval(() => {}, 1000));"],
  ])("%s names a file that stays in %s", async ([command, code], context) => {
    const cwd = project(context, { ...own({ a: "" }), "stuck.scenario.ts": scenarioFile(code) });
    const output = expect.stringMatching(/^pullrig: stuck.scenario.ts did not finish loading in 15 s.*\n$/);
    expect(await pullrig([command, "."], { cwd })).toEqual({ status: 2, output });
  });
});

describe("a closed or full output", () => {
  test("does not stop a run, which takes every --scenario", async (context) => {
    const { cwd, run } = start(context, own({ a: "", b: "", c: "" }), ["--scenario", "a", "--scenario", "c"]);
    run.child.stdout.destroy();
    expect(await run.ended).toEqual({ status: 0, output: "" });
    expect(resultsIn(cwd, "out").cells.map(({ scenario }) => scenario)).toEqual(["a", "c"]);
  });

  const notice = /^pullrig: The output cannot be written \(ENOSPC.*\n$/;
  test.for([
    ["collect >/dev/full", 3, notice],
    ["--help >/dev/full", 3, notice],
    ["merge out >/dev/full", 0, notice],
    ["merge out >/dev/full 2>&1", 0, /^$/],
    ["merge missing 2>/dev/full", 2, /^$/],
  ])("gives no stack: %s", ([words, status, errors], context) => {
    skipWithout(context, needs.linux);
    const cwd = project(context, lastRun);
    const script = `"$0" "$1" 2>errors ${words}; echo $?`;
    const printed = execFileSync("sh", ["-c", script, process.execPath, packagePath("bin/pullrig.js")], { cwd });
    expect([Number(printed), readFileSync(join(cwd, "errors"), "utf8")]).toEqual([
      status,
      expect.stringMatching(errors),
    ]);
  });
});
