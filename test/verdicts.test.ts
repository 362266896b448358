import { spawnSync } from "node:child_process";
import { afterAll, describe, expect, test } from "vitest";
import { acquireEngine } from "../harness/engine/connect.js";
import { packagePath } from "../harness/support/paths.js";
import { ownedBy, project, pullrig, resultsIn, scenarioFile, startPullrig } from "./testing/cli.js";
import { startDialling } from "./testing/dialling.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

const nothing = { containers: [], networks: [] };

describe.concurrent("the rig can say no", () => {
  test("a wrong kind, route or message fails with exit 1 and all the evidence", async (context) => {
    const cwd = project(context, {
      "wrong.scenario.ts": scenarioFile(`
        const expectations = {
          kind: ["dial-timeout", { via: "direct" }],
          route: ["connection-refused", { via: "proxy" }],
          message: ["connection-refused", { message: "other words" }],
          "nothing, it's right": ["connection-refused", { via: "direct", message: /refused/ }],
        };
        for (const [name, expectation] of Object.entries(expectations)) {
          scenario("wrong " + name, async ({ lab }) => {
            const image = await lab.publish("quay.io/acme/app:1");
            const node = await lab.node({ egress: "reject" });
            await node.dropIn("containerd", "proxy.conf", "[Service]\\nEnvironment=HTTPS_PROXY=" + lab.proxy.url);
            expect(await node.pull(image)).toFailWith(...expectation);
          });
        }`),
    });
    const run = startPullrig(["run", "wrong.scenario.ts", "--containerd", "1.6"], { cwd });
    const { status, output } = await run.ended;

    expect(status).toBe(1);
    const { formatVersion, cells } = resultsIn(cwd);
    expect(formatVersion).toBe(1);
    expect(cells.map(({ verdict }) => verdict)).toEqual(["fail", "fail", "fail", "pass"]);
    expect(cells[0]).toMatchObject({
      file: "wrong.scenario.ts",
      label: "1.6",
      containerd: expect.stringMatching(/^1\.6\.\d+$/),
      systemd: expect.stringMatching(/^\d+$/),
      programs: [{ name: "containerd", version: cells[0].containerd, node: "node" }],
      steps: [{ action: "pull", ok: false, failure: "connection-refused", route: "direct" }],
    });
    for (const part of [
      "Expected: dial-timeout, via direct",
      "Expected: connection-refused, via proxy",
      "Happened: connection-refused, via direct",
      "connect: connection refused",
      "quay.io:443 SYN → rejected",
      "proxy.conf:2): not in the running process",
      'level=error msg="PullImage',
      "npx pullrig run wrong.scenario.ts --scenario 'wrong kind' --containerd 1.6",
    ]) {
      expect(output).toContain(part);
    }
    expect(await ownedBy(engine, run.child.pid)).toEqual(nothing);

    const again = await pullrig(["run", "wrong.scenario.ts", "--scenario", "wrong kind", "--containerd", "1.6"], {
      cwd,
    });
    expect([again.status, resultsIn(cwd).cells.length]).toEqual([1, 1]);
  });

  test.for([
    ["gateway", "The lab's gateway stopped"],
    ["registry", "The lab's registry stopped"],
    ["node1", 'The node "node" stopped'],
  ])("killing the %s mid-pull is a rig error and exit 3", async ([role, reason], context) => {
    const { cwd, run } = await startDialling(context);
    const { containers } = await ownedBy(engine, run.child.pid);
    await engine.docker.getContainer(containers.find(({ Names }) => Names[0].endsWith(role)).Id).kill();

    expect((await run.ended).status).toBe(3);
    const [cell] = resultsIn(cwd).cells;
    expect(cell).toMatchObject({ verdict: "rig-error", reason: expect.stringContaining(reason) });
    expect(cell.steps.map(({ failure }) => failure)).not.toContain("dial-timeout");
    expect(await ownedBy(engine, run.child.pid)).toEqual(nothing);
  });

  test("a hang or an unchecked failure is the scenario's, and --show-output shows it as it comes", async (context) => {
    const cwd = project(context, {
      "late.scenario.ts": scenarioFile(`
        const once = { containerd: "any" };
        scenario("hangs", once, async ({ lab }) => {
          const env = { DB_PASSWORD: "Zr4plover" };
          expect(await (await lab.node()).run("echo so far $DB_PASSWORD; sleep 60", { env, deadline: "3s" })).toSucceed();
        });
        scenario("waits", once, async ({ lab }) => {
          await (await lab.node()).waitFor("my service", "echo not yet; false", { deadline: "2s" });
        });
        scenario("unchecked", once, async ({ lab }) => {
          await (await lab.node()).run("curl -fsS https://get.example.test | sh");
        });`),
    });
    const { status, output } = await pullrig(["run", ".", "--bisect", "--show-output"], { cwd });

    expect(status, output).toBe(1);
    expect(output).toContain("hangs [any] node | so far ***\n");
    expect(output).not.toMatch(/Zr4plover|--concurrency/);
    expect(resultsIn(cwd).cells).toMatchObject([
      { verdict: "fail", steps: [{ failure: "deadline", message: "so far ***" }] },
      { verdict: "fail", steps: [{ failure: "deadline", message: "not yet" }] },
      { verdict: "fail", reason: expect.stringContaining("never checked its outcome") },
    ]);
  });

  test("Ctrl-C removes the lab and keeps the results", async (context) => {
    const { cwd, run } = await startDialling(context);
    run.child.kill("SIGINT");

    expect((await run.ended).status).toBe(130);
    expect(resultsIn(cwd).cells).toMatchObject([{ verdict: "rig-error", reason: "The run was interrupted." }]);
    expect(await ownedBy(engine, run.child.pid)).toEqual(nothing);
  });

  test("with no engine, a run fails", async (context) => {
    const cwd = project(context);
    const { status, output } = await pullrig(["run", "1b"], { cwd, env: { DOCKER_HOST: `unix://${cwd}/none.sock` } });
    expect([status, output]).toEqual([3, expect.stringContaining("does not answer")]);
  });

  test.for([
    [["run", "--containerd", "1.5"], "1.4, 1.6, 1.7, 2.1"],
    [["run", "no-such-words"], 'Nothing matches "no-such-words"'],
    [["list", "incidents/oversized-no-proxy", "ctr uses"], "2d a 778 KB NO_PROXY"],
    [["run", "./missing.scenario.ts"], "There is no file"],
    [["run", "broken.scenario.ts"], "broken.scenario.ts could not be loaded"],
    [["run", "twice.scenario.ts"], 'Two scenarios are named "same"'],
    [["run", "empty.scenario.ts"], "No scenario was found"],
    [["run", "--out", "empty.scenario.ts"], "Results cannot be written"],
  ])("%j is exit 2", async ([args, message], context) => {
    const cwd = project(context, {
      "broken.scenario.ts": "scenario(",
      "twice.scenario.ts": scenarioFile('scenario("same", () => {}); scenario("same", () => {});'),
      "empty.scenario.ts": "",
    });
    expect(await pullrig(args, { cwd })).toEqual({ status: 2, output: expect.stringContaining(message) });
  });
});

test("plain vitest runs scenarios too", () => {
  const args = ["run", "--project", "scenarios", "a-daemon-only", "--testNamePattern", "1b", "--reporter", "verbose"];
  const { status, stdout } = spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", ...args], {
    cwd: packagePath(),
    env: { ...process.env, PULLRIG_CONTAINERD: "1.4,2.1", NO_COLOR: "1" },
    encoding: "utf8",
  });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Tests +2 passed/)]);
});
