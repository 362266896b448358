import { join } from "node:path";
import { expect, test } from "vitest";
import { project, pullrig, resultsIn } from "../testing/cli.js";
import { forkyHost, startForkyEngine } from "../testing/forky-engine.js";
import { needs, skipWithout } from "../testing/host-needs.js";
import { timed } from "../testing/timed.js";

const oneVersion = ["--containerd", "1.7"];

test("Docker 28 or later, with the containerd image store, builds, saves, loads and runs", async (context) => {
  skipWithout(context, needs.root);
  const cwd = project(context);
  async function expectToWork({ env }, args) {
    const { status, output } = await timed(args.slice(0, 2).join(" "), () => pullrig(args, { cwd, env }));
    expect(status, output).toBe(0);
    return output;
  }

  const builder = await startForkyEngine(context, await forkyHost(context), { online: true });
  const { ServerVersion, DriverStatus } = await builder.docker.info();
  console.log(`Docker ${ServerVersion}`);
  expect(parseInt(ServerVersion)).toBeGreaterThanOrEqual(28);
  expect(DriverStatus).toContainEqual(["driver-type", "io.containerd.snapshotter.v1"]);
  expect(await expectToWork(builder, ["images", "build", ...oneVersion])).toContain("node 1.7: ready");
  await expectToWork(builder, ["images", "save", join(cwd, "images.tar"), ...oneVersion]);
  await builder.stop();

  // It cannot build, so the run passes only if the file has all that it needs.
  const offline = await startForkyEngine(context, await forkyHost(context), { online: false });
  await expectToWork(offline, ["images", "load", join(cwd, "images.tar")]);
  await expectToWork(offline, ["run", "incidents", ...oneVersion]);
  const passed = resultsIn(cwd).cells.filter(({ verdict }) => verdict === "pass");
  console.log(`${passed.length} cells passed`);
  expect(new Set(passed.map(({ file }) => file.split("/")[1])).size).toBe(5);
  expect(await offline.docker.listContainers({ all: true })).toEqual([]);

  await expectToWork(offline, ["clean", "--images"]);
  expect(await offline.docker.listImages()).toEqual([]);
});
