import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { pollFor } from "../harness/support/deadline.js";
import { acquireEngine } from "../harness/engine/connect.js";
import { packagePath } from "../harness/support/paths.js";
import { ownedBy, project, resultsIn, startPullrig } from "./testing/cli.js";
import { startOnOneVersion } from "./testing/dialling.js";
import { execIn } from "./testing/lab.js";

// While this lease lasts, a private engine does not stop, which would remove everything anyway.
const engine = await acquireEngine();
afterAll(() => engine.release());

const calls = ["cri", "ctr", "kubelet", "sandbox", "run", "docker", "podman"];

/** Starts each call, and goes on once all are waiting for a proxy that never answers. `ends` then holds their ends. */
const stallEveryClient = `
  const nodes = await Promise.all([{ kubernetes: true }, { runtime: "docker" }, { runtime: "podman" }].map(lab.node, lab));
  const [node, docker, podman] = nodes;
  const env = { HTTPS_PROXY: lab.proxy.url };
  await Promise.all([node.useProxy(), docker.useProxy()]);
  lab.proxy.deny("*", { refusal: "silence" });
  const ends = Object.entries({
    cri: node.pull("cri.test/app:1"),
    ctr: node.pull("ctr.test/app:1", { client: "ctr", env }),
    kubelet: node.pull("kubelet.test/app:1", { client: "kubelet" }),
    sandbox: node.sandbox(),
    run: node.run("curl https://run.test", { env }),
    docker: docker.pull("docker.test/app:1"),
    podman: podman.pull("podman.test/app:1", { env }),
  }).map(([name, call]) => call.then(() => name + " finished", () => name + " was broken off"));
  const dialled = (count) => "[ $(ss -Htn state established dport = 3128 | wc -l) -ge " + count + " ]";
  await Promise.all(nodes.map((one) => one.waitFor("the clients to dial", dialled(one === node ? 5 : 1))));
  console.log("stalled");`;

async function expectCleanEnd(child, temporary) {
  await pollFor(60, "the process to end by itself", async () => child.exitCode !== null || child.signalCode !== null);
  expect(await ownedBy(engine, child.pid)).toEqual({ containers: [], networks: [] });
  expect(readdirSync(temporary).filter((name) => name.startsWith("pullrig"))).toEqual([]);
}

test("SIGTERM ends a run with every client in the middle of a pull", async (context) => {
  const TMPDIR = project(context);
  const scenario = `scenario("stalls", async ({ lab }) => { ${stallEveryClient} await Promise.all(ends); });`;
  const { cwd, run } = startOnOneVersion(context, scenario, { TMPDIR });
  await run.printed("stalled");
  run.child.kill("SIGTERM");

  await expectCleanEnd(run.child, TMPDIR);
  expect(run.child.exitCode).toBe(143);
  expect(resultsIn(cwd).cells).toMatchObject([{ verdict: "rig-error", reason: "The run was interrupted." }]);
});

test("closing a lab breaks off every client's pull, and lets the script end", async (context) => {
  const TMPDIR = project(context);
  const script = `import { startRig } from "pullrig/lab";
    const rig = await startRig();
    const lab = await rig.lab();
    ${stallEveryClient}
    await lab.close();
    console.log((await Promise.all(ends)).join("\\n"));
    await rig.close();`;
  const options = { cwd: packagePath(), env: { ...process.env, TMPDIR } };
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], options);
  context.onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  await pollFor(500, "the pulls to stall", async () => output !== "");

  await expectCleanEnd(child, TMPDIR);
  expect(output.trim().split("\n")).toEqual(["stalled", ...calls.map((name) => `${name} was broken off`)]);
  expect(child.exitCode).toBe(0);
});

test("SIGTERM ends repro in the middle of a pull by CRI", async (context) => {
  const TMPDIR = project(context);
  const cwd = project(context, { "node/etc/containerd/config.toml": "version = 2\n" });
  const run = startPullrig(["repro", "node", "--image", "quay.io/acme/app:1", "--egress", "drop"], {
    cwd,
    env: { TMPDIR },
  });
  context.onTestFinished(() => void run.child.kill("SIGKILL"));
  const isDialling = async ({ Id, Names }) =>
    /node\d+$/.test(Names[0]) &&
    (await execIn(engine.docker, Id, "ss -Htn state syn-sent").catch(() => "")).includes(":443");
  await pollFor(300, "a node to dial", async () => {
    expect(run.child.exitCode, run.output).toBeNull();
    return (await Promise.all((await ownedBy(engine, run.child.pid)).containers.map(isDialling))).includes(true);
  });
  run.child.kill("SIGTERM");

  await expectCleanEnd(run.child, TMPDIR);
  expect(run.child.exitCode).toBe(143);
});

test("closing a rig while a lab still waits for its gateway lets the script end", async (context) => {
  const TMPDIR = project(context);
  const script = `import { once } from "node:events";
    import { startRig } from "pullrig/lab";
    const rig = await startRig();
    const lab = await rig.lab();
    await (await lab.node()).run("true");
    console.log("booted");
    await once(process.stdin, "data");
    void lab.close();
    await once(process.stdin, "end");
    await rig.close();`;
  const options = { cwd: packagePath(), env: { ...process.env, TMPDIR } };
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], options);
  context.onTestFinished(() => void child.kill("SIGKILL"));
  await once(child.stdout, "data");
  const find = async (role) => (await ownedBy(engine, child.pid)).containers.find(({ Names }) => role.test(Names[0]));
  await engine.docker.getContainer((await find(/gateway$/)).Id).pause();
  child.stdin.write("close the lab");
  await pollFor(60, "the node to be removed", async () => !(await find(/node1$/)));
  child.stdin.end();

  await expectCleanEnd(child, TMPDIR);
  expect(child.exitCode).toBe(0);
});
