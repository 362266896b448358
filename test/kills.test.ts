import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { afterAll, describe, test } from "vitest";
import { pollFor } from "../harness/support/deadline.js";
import { acquireEngine } from "../harness/engine/connect.js";
import { ensureImages } from "../harness/engine/images/index.js";
import { defaultNode } from "../harness/engine/images/recipes.js";
import { defaultVersion } from "../harness/support/versions.js";
import { ownedBy, project, pullrig, resultsIn } from "./testing/cli.js";
import { pullsDirectly, startOnOneVersion, waitsForTimeout } from "./testing/dialling.js";
import { needs, skipWithout } from "./testing/host-needs.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

const nothing = { containers: [], networks: [] };
const signals = ["SIGTERM", "SIGKILL"];
const isRunning = ({ State }) => State === "running";

const phases = {
  "the network is made": ({ networks }) => networks.length > 0,
  "the gateway starts": ({ containers }) => containers.some(({ Names }) => Names[0].endsWith("gateway")),
  "a node boots": ({ containers }) => containers.filter(isRunning).some(({ Names }) => Names[0].endsWith("node1")),
  "a pull is under way": (_, { output }) => output.includes("dialling"),
};

// One at a time, or one run's sweep would remove the containers that are to stop by themselves.
describe.for(Object.keys(phases))("as %s", (phase) => {
  test.for(signals)("%s leaves nothing running, and clean removes the rest", async (signal, context) => {
    const { expect } = context;
    const { cwd, run } = startOnOneVersion(context, waitsForTimeout);
    const owned = () => ownedBy(engine, run.child.pid);
    await pollFor(300, phase, async () => phases[phase](await owned(), run));
    run.child.kill(signal);
    const { status } = await run.ended;

    if (signal === "SIGTERM") {
      expect([status, await owned()]).toEqual([143, nothing]);
      expect(resultsIn(cwd).cells).toMatchObject([{ verdict: "rig-error", reason: "The run was interrupted." }]);
      return;
    }
    await pollFor(60, "the containers to stop", async () => !(await owned()).containers.some(isRunning));
    expect((await pullrig(["clean"], { cwd })).status).toBe(0);
    expect(await owned()).toEqual(nothing);
  });
});

/** A mirror that never answers, so that a build stays in the middle of apt. */
async function silentMirror({ onTestFinished }) {
  const callers = new Set();
  const server = createServer((socket) => {
    callers.add(socket);
    socket.on("error", () => {}).on("close", () => callers.delete(socket));
    socket.resume();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const env = { PULLRIG_MIRROR: `http://127.0.0.1:${server.address().port}/debian`, http_proxy: "", HTTP_PROXY: "" };
  return { env, callers };
}

describe("during an image build", () => {
  async function killWhileFetching(context, signal, env) {
    const mirror = await silentMirror(context);
    const { run } = startOnOneVersion(context, pullsDirectly, {
      ...mirror.env,
      ...env,
      PULLRIG_CACHE: project(context),
    });
    await pollFor(300, "apt to call the mirror", async () => mirror.callers.size > 0);
    run.child.kill(signal);
    await pollFor(60, "pullrig to end", async () => run.child.exitCode !== null || run.child.signalCode !== null);
    await pollFor(60, "apt to hang up", async () => mirror.callers.size === 0);
  }

  test.for(signals)("%s ends a Dockerfile's step and removes its container", async (signal, context) => {
    skipWithout(context, await needs.localEngine(engine));
    // Any image with apt will do as a base that nothing has been built on.
    const repo = `kills-test-${randomUUID()}`;
    const [{ tag }] = await ensureImages(engine, [defaultNode]);
    const container = await engine.docker.createContainer({ Image: tag, HostConfig: { NetworkMode: "none" } });
    await container.commit({ repo, tag: defaultVersion.suite, changes: [`ENV TRIAL=${repo}`, "ENTRYPOINT []"] });
    await container.remove();
    const base = `${repo}:${defaultVersion.suite}`;
    context.onTestFinished(async () => void (await engine.docker.getImage(base).remove({ force: true })));
    const steps = () => engine.docker.listContainers({ all: true, filters: { ancestor: [base] } });

    await killWhileFetching(context, signal, { PULLRIG_BASE: `${repo}:{suite}` });

    await context.expect.poll(steps, { timeout: 60_000 }).toEqual([]);
  });

  test.for(signals)("%s ends mmdebstrap, which leaves no files", async (signal, context) => {
    skipWithout(context, needs.ownEngine, needs.noDefaultEngine, needs.bootstrap);
    const [temporary, own] = [project(context), project(context)];
    const env = { TMPDIR: temporary, PULLRIG_ENGINE_DIR: own, DOCKER_HOST: "", PULLRIG_BASE: "bootstrap" };

    await killWhileFetching(context, signal, env);

    const leftovers = () => readdirSync(temporary).filter((name) => /^(mmdebstrap|pullrig)/.test(name));
    await context.expect.poll(leftovers, { timeout: 60_000 }).toEqual([]);
    await context.expect
      .poll(() => readdirSync(`${own}/engine-run`), { timeout: 60_000 })
      .not.toContain("containerd.sock");
  });
});
