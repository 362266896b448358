import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { acquireEngine } from "../harness/engine/connect.js";
import { pollFor } from "../harness/support/deadline.js";
import { notInCi, ownedBy, project, pullrig, resultsIn, scenarioFile, startPullrig } from "./testing/cli.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

const waiting = "Waiting for a change.";

function startWatch(context, files, ...args) {
  const cwd = project(context, files);
  const run = startPullrig(["run", ".", "--watch", "--containerd", "1.7", ...args], { cwd, env: notInCi });
  context.onTestFinished(async () => void (run.child.kill(), await run.ended));
  let printed = "";
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  /** Gives what is printed from the edit up to `signal`. */
  const after = async (edit, signal = waiting) => {
    printed += run.output;
    run.output = "";
    await edit();
    await run.printed(signal);
    return run.output;
  };
  const verdicts = () => resultsIn(cwd).cells.map(({ scenario, verdict }) => `${scenario}: ${verdict}`);
  const containers = async (role) =>
    (await ownedBy(engine, run.child.pid)).containers.filter(({ Names }) => Names[0].includes(role));
  return {
    printedSoFar: () => printed + run.output,
    cwd,
    run,
    write,
    after,
    verdicts,
    containers,
    save: (name, text, signal) => after(() => write(name, text), signal),
  };
}

test("an edit reruns the files that it affects, and the reports keep the others' verdicts", async (context) => {
  const counting = (name) =>
    scenarioFile(`import { state, word } from "./lib/one.js";
      scenario("${name}", () => {
        expect([state.runs++, process.env.LEFT, word]).toEqual([0, undefined, "yes"]);
        process.env.LEFT = "over";
      });
      scenario("filtered out", () => expect(1).toBe(2));`);
  const files = {
    "a.scenario.ts": counting("chosen a"),
    "lib/one.ts": 'export { word } from "./two.js"; export const state = { runs: 0 };',
    "lib/two.ts": 'export const word = "yes";',
    "site/index.html": "one",
    "own.txt": "one",
    "b.scenario.ts": scenarioFile(`import { readFileSync } from "node:fs";
      scenario("chosen b", async ({ lab }) => {
        await lab.site("files.test", { files: "site" });
        expect(readFileSync(new URL("./own.txt", import.meta.url), "utf8")).toBe("one");
      });`),
  };
  const { cwd, run, write, after, save, verdicts, printedSoFar } = startWatch(context, files, "chosen");
  await run.printed(waiting);
  expect(verdicts()).toEqual(["chosen a: pass", "chosen b: pass"]);

  const saveByRename = () => (
    write("a.tmp", counting("chosen again")),
    renameSync(join(cwd, "a.tmp"), join(cwd, "a.scenario.ts"))
  );
  expect(await after(saveByRename)).toContain("Running a.scenario.ts\n");
  expect(verdicts()).toEqual(["chosen again: pass", "chosen b: pass"]);

  expect(await save("lib/two.ts", 'export const word = "no;')).toContain("a.scenario.ts could not be loaded");
  expect([verdicts(), resultsIn(cwd).errors.length]).toEqual([["chosen b: pass"], 1]);
  expect(await save("lib/two.ts", 'export { word } from "./three.js";')).toContain("Cannot find module");
  expect(await save("lib/three.ts", 'export const word = "no";')).toContain("2 files: 1 passed, 1 failed.");

  expect(await save("site/new.html", "two")).toContain("Changed: site\nRunning b.scenario.ts\n");
  await save("own.txt", "two");
  expect(verdicts()).toEqual(["chosen again: fail", "chosen b: fail"]);

  await save("c.scenario.ts", scenarioFile('scenario.only("chosen c", () => {}); scenario("chosen d", () => {});'));
  expect(await after(() => rmSync(join(cwd, "a.scenario.ts")))).not.toContain("Running");
  expect(verdicts()).toEqual(["chosen b: fail", "chosen c: pass", "chosen d: skipped"]);

  // Node warns of a leak at the eleventh listener.
  for (const name of ["e", "f", "g", "h"])
    await save("c.scenario.ts", scenarioFile(`scenario("chosen ${name}", () => {});`));
  expect(printedSoFar()).not.toContain("Warning");
});

test("each run gets a node that nothing has touched, and Ctrl-C removes all", async (context) => {
  const files = {
    "motd.txt": "one",
    "a.scenario.ts": scenarioFile(`scenario("pull", async ({ lab }) => {
      const image = await lab.publish("quay.io/acme/app:1");
      const node = await lab.node();
      expect(await node.run("test ! -e /motd")).toSucceed();
      await node.copy("motd.txt", "/motd");
      await node.useProxy();
      expect(await node.pull(image)).toSucceed({ via: "proxy" });
      console.log("motd is", await node.read("/motd"));
      if ((await node.read("/motd")) === "hang") await node.run("sleep 200");
    });`),
  };
  const { cwd, run, save, verdicts, containers } = startWatch(context, files);
  const spare = () =>
    pollFor(120, "a spare node", async () => (await containers("spare")).find(({ State }) => State === "running"));
  await run.printed(waiting);
  const [gateway] = await containers("gateway");

  const { Id: used } = await spare();
  await save("motd.txt", "hang", "motd is hang");
  expect((await containers("node")).map(({ Id }) => Id)).toEqual([used]);
  expect(existsSync(join(cwd, "pullrig-results/results.json"))).toBe(false);
  const overtaken = await save("a.scenario.ts", files["a.scenario.ts"].replace('=== "hang"', '=== "never"'));
  expect([overtaken.includes("An edit has overtaken this run"), verdicts()]).toEqual([true, ["pull: pass"]]);

  await engine.docker.getContainer((await spare()).Id).kill();
  expect(await save("motd.txt", "two")).toContain("motd is two");
  expect(verdicts()).toEqual(["pull: pass"]);
  expect((await containers("gateway")).map(({ Id }) => Id)).toEqual([gateway.Id]);

  run.child.kill("SIGINT");
  expect((await run.ended).status).toBe(130);
  expect([await ownedBy(engine, run.child.pid), verdicts()]).toEqual([
    { containers: [], networks: [] },
    ["pull: pass"],
  ]);
});

test("what a scenario leaves behind does not reach the next run, and neither does a broken rig", async (context) => {
  const leaving = (code) =>
    scenarioFile(`scenario("a", async () => { expect(globalThis.left).toBe(undefined); ${code} });`);
  const { run, save, verdicts, containers } = startWatch(context, { "a.scenario.ts": leaving("globalThis.left = 1;") });
  await run.printed(waiting);
  expect(run.output).toContain('A scenario left the global "left" set');
  expect(await save("a.scenario.ts", leaving("setInterval(() => {}, 1000);"))).toContain("left a timer running");
  expect(verdicts()).toEqual(["a: pass"]);

  await save("a.scenario.ts", leaving('console.log("spinning"); for (;;);'), "spinning");
  await save("a.scenario.ts", leaving(""));
  const [gateway, ...earlier] = await containers("gateway");
  expect([verdicts(), earlier]).toEqual([["a: pass"], []]);

  await engine.docker.getContainer(gateway.Id).kill();
  await pollFor(60, "the gateway to go", async () => (await containers("gateway")).length === 0);
  await save("a.scenario.ts", leaving("// again\n"));
  expect(verdicts()).toEqual(["a: pass"]);
});

test("a scenario that writes into a folder that it gave the lab does not run for ever", async (context) => {
  const files = {
    "site/index.html": "one",
    "a.scenario.ts": scenarioFile(`import { appendFileSync } from "node:fs";
      scenario("logs", async ({ lab }) => {
        await lab.site("files.test", { files: "site" });
        appendFileSync("site/log", "x");
      });`),
  };
  const { cwd, run, save } = startWatch(context, files);
  await run.printed(waiting);
  expect(run.output).toContain("site changed during two runs in a row");
  expect(readFileSync(join(cwd, "site/log"), "utf8")).toBe("xx");
  expect(await save("site/index.html", "two")).toContain("Changed: site\n");
});

test("a late error of one run does not fail the next", async (context) => {
  const files = {
    "a.scenario.ts": scenarioFile(`scenario("a", () => {
      const timer = setInterval(() => { if (process.env.NEXT) { clearInterval(timer); delete process.env.NEXT; throw new Error("late"); } }, 5).unref();
    });`),
  };
  const { run, save, verdicts } = startWatch(context, files);
  await run.printed(waiting);
  const next = `scenario("a", async () => { process.env.NEXT = "1"; await expect.poll(() => process.env.NEXT, { timeout: 60_000 }).toBe(undefined); });`;
  expect(await save("a.scenario.ts", scenarioFile(next))).not.toContain("After its end");
  expect(verdicts()).toEqual(["a: pass"]);
});

test.for([
  [["--bisect"], "cannot be used with option '--bisect'", 125],
  [["--shard", "1/2"], "cannot be used with option '--shard", 2],
  [["--update"], "cannot be used with option '-u, --update'", 2],
  [["--baseline", "results.json"], "cannot be used with option '--baseline", 2],
  [["typo"], 'Nothing matches "typo"', 2],
])("--watch with %j is refused", async ([args, words, status], context) => {
  const cwd = project(context, { "a.scenario.ts": scenarioFile('scenario("a", () => {});') });
  const ended = await pullrig(["run", ".", "--watch", ...args], { cwd });
  expect(ended).toEqual({ status, output: expect.stringContaining(words) });
});
