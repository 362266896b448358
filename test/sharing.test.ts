import { spawnSync } from "node:child_process";
import { afterAll, expect, test } from "vitest";
import { acquireEngine } from "../harness/engine/connect.js";
import { packagePath } from "../harness/support/paths.js";
import { ownedBy, project, pullrig, resultsIn } from "./testing/cli.js";
import { pullsDirectly, startDialling, startOnOneVersion } from "./testing/dialling.js";
import { needs, skipWithout } from "./testing/host-needs.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

test("a second run and a clean leave a live run alone, and both runs pass", async (context) => {
  const first = await startDialling(context);
  const second = await startOnOneVersion(context, pullsDirectly).run.ended;
  const clean = await pullrig(["clean"], { cwd: first.cwd });

  expect([second.status, clean.status], second.output).toEqual([0, 0]);
  expect((await first.run.ended).status, first.run.output).toBe(0);
});

test("the next run removes what a killed one left", async (context) => {
  const { run } = await startDialling(context);
  run.child.kill("SIGKILL");
  await run.ended;

  expect((await startOnOneVersion(context, pullsDirectly).run.ended).status).toBe(0);
  expect(await ownedBy(engine, run.child.pid)).toEqual({ containers: [], networks: [] });
});

test("too few inotify instances are a rig error with the remedy", async (context) => {
  const { cwd, run } = startOnOneVersion(context, pullsDirectly, { PULLRIG_INOTIFY_INSTANCES: "3" });

  expect((await run.ended).status).toBe(3);
  const reason = expect.stringMatching(/short of inotify instances.*sysctl fs\.inotify\.max_user_instances/);
  expect(resultsIn(cwd).cells).toMatchObject([{ verdict: "rig-error", reason }]);
});

test("with inotify instances for one cell, cells take turns and pass", async (context) => {
  const scenarios = `
    let open = 0;
    for (const name of ["a", "b", "c"]) {
      scenario(name, async ({ lab }) => {
        expect(++open).toBe(1);
        await lab.node();
        open--;
      });
    }`;
  const { status, output } = await startOnOneVersion(context, scenarios, { PULLRIG_INOTIFY_INSTANCES: "12" }).run.ended;

  expect(status, output).toBe(0);
});

test("results that do not fit on their disk are kept elsewhere", (context) => {
  skipWithout(context, needs.root);
  const cwd = project(context, {
    "out/.keep": "",
    "tmp/.keep": "",
    "a.scenario.ts": 'import { scenario } from "pullrig"; scenario("passes", { containerd: "any" }, () => {});',
  });
  const script = 'mount -t tmpfs -o size=4k tmpfs out && echo x >out/filler && exec "$@" run a.scenario.ts --out out';
  const command = ["--mount", "sh", "-c", script, "sh", process.execPath, packagePath("bin/pullrig.js")];
  const env = { ...process.env, TMPDIR: `${cwd}/tmp` };
  const { status, stderr } = spawnSync("unshare", command, { cwd, env, encoding: "utf8" });

  expect(status, stderr).toBe(3);
  const [, kept] = /The disk is full\..* The results are kept in (.*)\/results\.json/.exec(stderr);
  expect(resultsIn(kept, ".").cells).toMatchObject([{ verdict: "pass" }]);
});
