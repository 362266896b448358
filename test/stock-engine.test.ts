import { afterAll, beforeAll, expect, test } from "vitest";
import { acquireEngine } from "../harness/engine/connect.js";
import { defaultNode } from "../harness/engine/images/recipes.js";
import { project, pullrig, resultsIn } from "./testing/cli.js";
import { pullsDirectly, startOnOneVersion, waitsForTimeout } from "./testing/dialling.js";
import { describeWith, needs } from "./testing/host-needs.js";
import { startStockEngine } from "./testing/stock-engine.js";

// In this order, as the last test kills the engine.
describeWith([needs.ownEngine], "on a stock engine", () => {
  let stock;

  beforeAll(async () => {
    const engine = await acquireEngine();
    stock = await startStockEngine({ size: "1500m" });
    await stock.takeImages(engine, [defaultNode, { kind: "gateway" }, { kind: "registry" }]);
    await engine.release();
  });

  afterAll(() => stock?.kill());

  /** One cell has its verdict, and another is in the middle of a pull. */
  async function startHalfDone(context, slow) {
    const { cwd, run } = startOnOneVersion(context, pullsDirectly + slow, stock.env);
    await Promise.all([run.printed("dialling"), run.printed("pulls [1.7]")]);
    return async (reason) => {
      const { status, output } = await run.ended;
      expect(status, output).toBe(3);
      expect(output).toMatch(reason);
      expect(resultsIn(cwd).cells).toMatchObject([
        { verdict: "pass" },
        { verdict: "rig-error", reason: expect.stringMatching(reason) },
      ]);
    };
  }

  test("scenarios pass with the engine's own firewall rules on", async (context) => {
    const cwd = project(context);
    const args = ["run", "incidents/ctr-ignores-daemon-proxy/d-shell-only.scenario.ts", "--containerd", "1.7"];
    const { status, output } = await pullrig(args, { cwd, env: stock.env });

    expect(status, output).toBe(0);
    expect(stock.inside("iptables -S FORWARD")).toMatch(/-j DOCKER/);
  });

  test("a disk that fills up is a rig error, even where the scenario got what it expected", async (context) => {
    const expectRigError = await startHalfDone(
      context,
      `scenario("expects a failure", async ({ lab }) => {
        const node = await lab.node();
        console.log("dialling");
        const write = await node.run("until [ $(stat -f -c %f /) = 0 ]; do sleep 0.05; done; echo x >/root/x");
        expect(write.ok).toBe(false);
      });`,
    );
    context.onTestFinished(() => void stock.inside("rm data/filler"));
    stock.inside("cat /dev/zero >data/filler 2>/dev/null || :");

    await expectRigError(/The engine's disk is full\. Free some space/);
  });

  test("a run on a full disk says so, and the next one with room passes and leaves nothing", async (context) => {
    stock.inside("cat /dev/zero >data/filler 2>/dev/null || :");
    const full = await startOnOneVersion(context, pullsDirectly, stock.env).run.ended;
    stock.inside("rm data/filler");
    const freed = await startOnOneVersion(context, pullsDirectly, stock.env).run.ended;

    expect(full).toEqual({ status: 3, output: expect.stringContaining("The engine's disk is full.") });
    expect(freed.status, freed.output).toBe(0);
    expect(await stock.docker.listContainers({ all: true })).toEqual([]);
    expect(await stock.docker.listNetworks({ filters: { label: ["pullrig.run"] } })).toEqual([]);
  });

  test("an engine that dies is a rig error, and the results so far are kept", async (context) => {
    const expectRigError = await startHalfDone(context, waitsForTimeout);
    await stock.kill();

    await expectRigError(/The engine has stopped\. Start it again/);
  });
});
