import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { pollFor } from "../harness/support/deadline.js";
import { acquireEngine, acquirePrivateEngine } from "../harness/engine/connect.js";
import { ensureImages } from "../harness/engine/images/index.js";
import { defaultNode } from "../harness/engine/images/recipes.js";
import { ownerLabels } from "../harness/engine/ownership.js";
import { privatePaths } from "../harness/engine/private/paths.js";
import { removeRun } from "../harness/engine/sweep.js";
import { scratchFolder } from "../harness/engine/testing/scratch.js";
import { packagePath } from "../harness/support/paths.js";
import { describeWith, needs, skipWithout } from "./testing/host-needs.js";
import { importSleeper, startRun } from "./testing/private-engine.js";

afterEach(() => vi.unstubAllEnvs());

test("removing a run takes all of it, even twice at once, and nothing of another", async () => {
  const engine = await acquireEngine();
  const [first, second] = [randomUUID(), randomUUID()];
  onTestFinished(async () => {
    await removeRun(engine, second);
    await engine.release();
  });
  const [{ tag: image }] = await ensureImages(engine, [defaultNode]);
  const removed = await startRun(engine.docker, image, ownerLabels(first));
  const kept = await startRun(engine.docker, image, ownerLabels(second));

  await Promise.all([removeRun(engine, first), removeRun(engine, first)]);

  await expect(removed.container.inspect()).rejects.toMatchObject({ statusCode: 404 });
  await expect(removed.network.inspect()).rejects.toMatchObject({ statusCode: 404 });
  expect((await kept.container.inspect()).State.Running).toBe(true);
});

function useOwnEngine() {
  vi.stubEnv("PULLRIG_ENGINE_DIR", scratchFolder());
  const paths = privatePaths();
  const stopped = () => spawnSync("flock", ["--nonblock", paths.lock, "true"]).status === 0;
  const untilStopped = () => pollFor(60, "the private engine to stop", async () => stopped());
  onTestFinished(async () => void (await untilStopped()));
  return { paths, stopped, untilStopped };
}

const acquire = `const engine = await (await import(${JSON.stringify(packagePath("dist/harness/engine/connect.js"))})).acquirePrivateEngine();`;
const nodeRunning = (script) => ["--input-type=module", "-e", acquire + script];

describeWith([needs.ownEngine], "the private engine", () => {
  test("cold starters share one engine, which stops with the last of them", async () => {
    const { stopped } = useOwnEngine();
    const [first, second] = await Promise.all([acquirePrivateEngine(), acquirePrivateEngine()]);
    await first.release();
    await first.release();
    expect(String(await second.docker.ping())).toBe("OK");
    await second.release();
    await expect(second.docker.ping()).rejects.toThrow();
    await pollFor(1, "the lock", async () => stopped());
  });

  test("a user who arrives during shutdown gets a working engine", async () => {
    useOwnEngine();
    const leaving = (await acquirePrivateEngine()).release();
    const engine = await acquirePrivateEngine();
    await leaving;
    expect(String(await engine.docker.ping())).toBe("OK");
    await engine.release();
  });

  test("a lease holds neither a finished process nor a finished thread", async () => {
    const { untilStopped } = useOwnEngine();
    expect(await once(spawn(process.execPath, nodeRunning("")), "exit")).toEqual([0, null]);
    expect(await once(new Worker(`(async () => { ${acquire} })()`, { eval: true }), "exit")).toEqual([0]);
    expect(await untilStopped()).toBe(true);
  });

  test("when the last user is killed, the engine stops and leaves no bridge or mount", async () => {
    const { paths, untilStopped } = useOwnEngine();
    const user = spawn(process.execPath, nodeRunning("console.log(); process.stdin.resume();"));
    await once(user.stdout, "data");
    const engine = await acquirePrivateEngine();
    await importSleeper(engine.docker, "sleeper");
    const { bridge } = await startRun(engine.docker, "sleeper", ownerLabels("killed"));
    await engine.release();
    expect(existsSync(bridge)).toBe(true);
    expect(readFileSync("/proc/mounts", "utf8")).not.toContain(paths.data);

    user.kill("SIGKILL");
    await untilStopped();
    expect(existsSync(bridge)).toBe(false);
  });

  test("a killed keeper leaves no orphan in the next user's way", async () => {
    const { paths } = useOwnEngine();
    const orphaned = await acquirePrivateEngine();
    const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
    // Keepers of earlier tests may not have been reaped yet, but ours is the one that writes this log.
    const output = (pid) => spawnSync("readlink", [`/proc/${pid}/fd/1`], { encoding: "utf8" }).stdout.trim();
    const keeper = children.find((pid) => output(pid) === paths.log);
    process.kill(Number(keeper), "SIGKILL");
    await orphaned.release();

    const engine = await acquirePrivateEngine();
    expect((await engine.docker.info()).DockerRootDir).toBe(paths.data);
    await engine.release();
  });

  test("a failure to start shows dockerd's own words", async () => {
    const { paths } = useOwnEngine();
    mkdirSync(paths.data);
    writeFileSync(join(paths.data, "containers"), "a file where a folder should be");
    await expect(acquirePrivateEngine()).rejects.toThrow(/did not start[^]*containers: not a directory/);
  });

  test("the host's docker0, routes and firewall stay as they were", (context) => {
    skipWithout(context, needs.program("ip"), needs.program("iptables-save"));
    useOwnEngine();
    const script = `set -e
      ip link add docker0 type bridge; ip address add 172.17.0.1/16 dev docker0; ip link set docker0 up
      state() { ip -4 -o address; ip route | cut -d' ' -f1-3; iptables-save; cat /proc/sys/net/ipv4/ip_forward; echo ---; }
      state; "$@"; "$@"; state`;
    const user = [process.execPath, ...nodeRunning("await engine.release();")];
    const [before, after] = execFileSync("unshare", ["--net", "sh", "-c", script, "sh", ...user], {
      encoding: "utf8",
    }).split("---\n");
    expect(before).toContain("docker0");
    expect(after).toBe(before);
  });
});

if (!needs.ownEngine.isMet()) {
  test("the private engine is refused on this machine, with what to install or permit", async () => {
    await expect(acquirePrivateEngine()).rejects.toThrow(/run pullrig as root|pullrig setup|Install and start/);
  });
}
