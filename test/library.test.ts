import { spawnSync } from "node:child_process";
import { afterAll, expect, test } from "vitest";
import { pollFor } from "../harness/support/deadline.js";
import { acquireEngine } from "../harness/engine/connect.js";
import { startRig } from "../harness/lab/index.js";
import { packagePath } from "../harness/support/paths.js";
import { ownedBy } from "./testing/cli.js";
import { shell } from "./testing/package.js";

// While this lease lasts, a private engine does not stop, which would remove everything anyway.
const engine = await acquireEngine();
afterAll(() => engine.release());

test.concurrent.for([
  ["ends", "", 0],
  ["throws", 'throw new Error("crash");', 1],
  ["is killed", 'process.kill(process.pid, "SIGKILL");', null],
])("a script that %s with its rig open leaves nothing behind", async ([, ending, status], { expect }) => {
  const script = `import { startRig } from "pullrig/lab";
    const rig = await startRig();
    const lab = await rig.lab();
    const node = await lab.node();
    const { stdout } = await node.run("sleep 1; echo waited");
    await new Promise((written) => process.stdout.write(process.pid + " " + stdout, written));
    ${ending}`;
  const run = await shell(packagePath(), [process.execPath, "--input-type=module", "-e", script]);
  expect(run, run.stderr).toMatchObject({ status, stdout: expect.stringMatching(/^\d+ waited\n$/) });
  await pollFor(60, "the script's containers and network to go", async () => {
    const { containers, networks } = await ownedBy(engine, parseInt(run.stdout));
    return containers.length + networks.length === 0;
  });
});

test.concurrent("`await using` closes a lab and a rig, and closing ends a wait for room", async ({ expect }) => {
  let waiting;
  {
    await using rig = await startRig({ concurrency: 1 });
    expect(Object.keys(rig)).toEqual(["lab", "close"]);
    {
      await using lab = await rig.lab();
      expect(lab.proxy.port).toBe(3128);
    }
    await rig.lab();
    waiting = rig.lab().catch((error) => error);
    expect((await ownedBy(engine, process.pid)).networks).toHaveLength(1);
  }
  expect(await waiting).toMatchObject({ name: "RigError", message: "The lab was closed." });
  expect(await ownedBy(engine, process.pid)).toEqual({ containers: [], networks: [] });
});

test("require and import give the same few names", () => {
  const script = `import("pullrig/lab").then(({ RigError }) => console.log(
    ...Object.keys(require("pullrig/lab")), ...Object.keys(require("pullrig/proxy")), RigError === require("pullrig/lab").RigError))`;
  const { stdout } = spawnSync(process.execPath, ["-e", script], { cwd: packagePath(), encoding: "utf8" });
  expect(stdout).toBe("RigError startRig startProxy true\n");
});

test.for([
  [{ concurency: 2 }, /no option "concurency".*concurrency/],
  [{ concurrency: 0 }, /Give a whole number from 1/],
  [{ proxyProgram: "nginx" }, /Choose from: pullrig, squid/],
])("startRig(%j) is refused", async ([options, message]) => {
  await expect(startRig(options)).rejects.toThrow(message);
});
