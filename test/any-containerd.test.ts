import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  createWriteStream,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { pollFor } from "../harness/support/deadline.js";
import { acquireEngine } from "../harness/engine/connect.js";
import { ensureImages, needsNoDownload } from "../harness/engine/images/index.js";
import { indexEntry } from "../harness/engine/images/saved-index.js";
import { release, serve, tarball } from "../harness/engine/images/testing/releases.js";
import { defaultVersion, upstreamVersions } from "../harness/support/versions.js";
import { packagePath } from "../harness/support/paths.js";
import { project, pullrig, resultsIn, scenarioFile, startPullrig } from "./testing/cli.js";
import { needs } from "./testing/host-needs.js";
import { succeed } from "./testing/package.js";
import { startEmptyEngine } from "./testing/private-engine.js";

const names = ["containerd", "containerd-shim-runc-v2", "ctr"];
const scenario = {
  "pull.scenario.ts": scenarioFile(`scenario("pulls", async ({ lab, containerd }) => {
    const image = await lab.publish("quay.io/team/app:1");
    const node = await lab.node({ egress: "open" });
    expect(await node.pull(image)).toSucceed({ via: "direct" });
    expect(await node.run(\`ctr version | grep -c 'Version: *\${containerd.version}' | grep -x 2\`)).toSucceed();
    expect(await node.run("test ! -e /usr/bin/containerd-shim-runc-v1")).toSucceed();
  });`),
};

let engine, build, version, releaseFiles;

// Bookworm's real binaries, as a folder and as a release.
beforeAll(async () => {
  engine = await acquireEngine();
  const [{ tag, containerd }] = await ensureImages(engine, [{ kind: "node", label: "1.6" }]);
  version = containerd;
  build = mkdtempSync(join(tmpdir(), "pullrig-build-"));
  mkdirSync(join(build, "bin"));
  const container = await engine.docker.createContainer({ Image: tag });
  const copy = join(build, "copy.tar");
  for (const name of names) {
    await pipeline(await container.getArchive({ path: `/usr/bin/${name}` }), createWriteStream(copy));
    execFileSync("tar", ["-xf", copy, "-C", join(build, "bin")]);
  }
  await container.remove();
  const files = Object.fromEntries(names.map((name) => [`bin/${name}`, readFileSync(join(build, "bin", name))]));
  releaseFiles = release(version, engine.architecture, await tarball(files));
});

afterAll(async () => {
  rmSync(build, { recursive: true });
  await engine.release();
});

async function withRelease(cwd) {
  const { url } = await serve(releaseFiles);
  return { PULLRIG_RELEASES_URL: url, PULLRIG_CACHE: join(cwd, "cache"), no_proxy: "127.0.0.1" };
}

test("a folder and a served release each run as a column", async (context) => {
  const cwd = project(context, scenario);
  const args = ["run", "pull.scenario.ts", "--containerd", `mine=${build},${version}`];
  const { status, output } = await pullrig(args, { cwd, env: await withRelease(cwd) });
  expect(status, output).toBe(0);
  const common = { containerd: version, verdict: "pass" };
  expect(resultsIn(cwd).cells).toMatchObject([
    { ...common, label: "mine", rerun: expect.stringContaining(`mine=${build}`) },
    { ...common, label: `v${version}`, rerun: expect.stringContaining(`--containerd ${version}`) },
  ]);
});

/** A copy of pullrig in which 1.6 comes from upstream and is still supported, since no test can get a newer binary. */
function withUpstreamLabel(context) {
  const copy = project(context);
  for (const name of ["bin", "dist", "images", "scenarios", "schemas", "package.json"])
    cpSync(packagePath(name), join(copy, name), { recursive: true });
  symlinkSync(packagePath("node_modules"), join(copy, "node_modules"));
  const rows = [{ label: "1.6", release: version, endOfLife: "2999-01-01" }, defaultVersion];
  writeFileSync(join(copy, "images/versions.json"), JSON.stringify(rows));
  return copy;
}

test("a supported version is downloaded once, run under its label, and then listed", async (context) => {
  const cwd = project(context, scenario);
  const copy = withUpstreamLabel(context);
  const { url, requests } = await serve(releaseFiles);
  const env = { PULLRIG_RELEASES_URL: url, PULLRIG_CACHE: join(cwd, "cache"), no_proxy: "127.0.0.1" };
  const inCopy = (...args) => succeed(cwd, [process.execPath, join(copy, "bin/pullrig.js"), ...args], env);

  await inCopy("run", "pull.scenario.ts", "--containerd", "supported");
  expect(resultsIn(cwd).cells).toMatchObject([
    { label: "1.6", containerd: version, verdict: "pass", rerun: expect.stringMatching(/--containerd 1\.6$/) },
  ]);
  requests.length = 0;
  const [tag] = /^pullrig\/given:\S+/m.exec(await inCopy("images", "build", "--containerd", "1.6"));
  expect(await inCopy("images", "list")).toMatch(new RegExp(`^node 1\\.6 +built .*${tag}$`, "m"));
  expect(requests).toEqual([]);
});

test("a label needs no download once it is cached, and a release of another version cannot stand for it", async (context) => {
  const cwd = project(context, scenario);
  const row = upstreamVersions.at(-1);
  const [contents] = Object.values(releaseFiles);
  const { url } = await serve(release(row.release, engine.architecture, contents));
  const env = { PULLRIG_RELEASES_URL: url, PULLRIG_CACHE: join(cwd, "cache"), no_proxy: "127.0.0.1" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  context.onTestFinished(() => void vi.unstubAllEnvs());
  expect([await needsNoDownload(engine, "1.7"), await needsNoDownload(engine, row.label)]).toEqual([true, false]);

  const { status, output } = await pullrig(["run", "pull.scenario.ts", "--containerd", row.label], { cwd, env });
  expect(status, output).toBe(2);
  expect(output).toContain(`holds containerd ${version}, so it cannot stand for "${row.label}"`);
  expect(await needsNoDownload(engine, row.label)).toBe(true);
});

test("plain vitest takes the same forms", (context) => {
  const config = `import { pullrig } from ${JSON.stringify(packagePath("dist/harness/vitest/plugin.js"))};
    export default { plugins: [pullrig()] };`;
  const cwd = project(context, { ...scenario, "vitest.config.mjs": config });
  const vitest = [packagePath("node_modules/vitest/vitest.mjs"), "run", "--reporter=verbose"];
  const env = { ...process.env, PULLRIG_CONTAINERD: `mine=${build}/bin`, NO_COLOR: "1" };
  const { status, stdout, stderr } = spawnSync(process.execPath, vitest, { cwd, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toContain("pulls [mine]");
});

test("a binary that does not run is refused before any cell", async (context) => {
  const cwd = project(context, scenario);
  cpSync(join(build, "bin"), join(cwd, "cut"), { recursive: true });
  truncateSync(join(cwd, "cut/containerd-shim-runc-v2"), 100_000);
  const { status, output } = await pullrig(["run", "pull.scenario.ts", "--containerd", "1.7,cut"], { cwd });
  expect(status, output).toBe(2);
  expect(output).toMatch(/"cut" do not run on the node.*\ncontainerd-shim-runc-v2 -h ended with status/);
  expect(output).not.toContain("pulls");
});

test("a run goes through an engine reached over TCP", async (context) => {
  const { socketPath, host, port } = engine.docker.modem;
  let connections = 0;
  const relay = createServer({ allowHalfOpen: true }, (client) => {
    connections++;
    const upstream = connect({ ...(socketPath ? { path: socketPath } : { host, port }), allowHalfOpen: true });
    client.on("error", () => upstream.destroy()).pipe(upstream);
    upstream.on("error", () => client.destroy()).pipe(client);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => void relay.close());

  const cwd = project(context, scenario);
  const env = { DOCKER_HOST: `tcp://127.0.0.1:${relay.address().port}` };
  const { status, output } = await pullrig(["run", "pull.scenario.ts", "--containerd", build], { cwd, env });
  expect(status, output).toBe(0);
  expect(resultsIn(cwd).cells).toMatchObject([{ containerd: version, verdict: "pass" }]);
  expect(connections).toBeGreaterThan(0);
});

test("an interrupted save keeps the older file, and leaves no other", async (context) => {
  const cwd = project(context, { "images.tar": "older" });
  const save = startPullrig(["images", "save", "images.tar", "--containerd", "1.7"], { cwd });
  await save.printed("Writing images.tar");
  await pollFor(60, "the partial file", async () => readdirSync(cwd).length > 1);
  save.child.kill("SIGINT");
  expect((await save.ended).status).toBe(130);
  expect(readdirSync(cwd)).toEqual(["images.tar"]);
  expect(readFileSync(join(cwd, "images.tar"), "utf8")).toBe("older");
});

test.for([
  ["for another architecture", () => "mips", /holds images for mips, but the engine runs/],
  ["that was cut short", () => engine.architecture, /damaged or incomplete/],
])("a file %s is not loaded", async ([, architecture, message], context) => {
  const cwd = project(context);
  const index = await indexEntry({ architecture: architecture(), images: [{ tag: "pullrig/cut:1", aliases: [] }] });
  writeFileSync(join(cwd, "images.tar"), Buffer.concat([index, index.subarray(0, 520)]));
  expect(await pullrig(["images", "load", "images.tar"], { cwd })).toEqual({
    status: 2,
    output: expect.stringMatching(message),
  });
});

test("saved images serve another engine, with no build and no download", async (context) => {
  const cwd = project(context, scenario);
  const save = ["images", "save", "images.tar", "--containerd", version];
  const saved = await pullrig(save, { cwd, env: await withRelease(cwd) });
  expect(saved.status, saved.output).toBe(0);
  expect(saved.output).not.toContain("node-1.4");

  // A machine that cannot start a second engine loads the file into its own.
  const second = needs.ownEngine.isMet() ? await startEmptyEngine(context) : undefined;
  const outside = await serve({});
  const env = {
    ...second?.env,
    PULLRIG_CACHE: join(cwd, "empty"),
    PULLRIG_BASE: "",
    PULLRIG_RELEASES_URL: outside.url,
    PULLRIG_MIRROR: outside.url,
  };
  const loaded = await pullrig(["images", "load", "images.tar"], { cwd, env });
  expect(loaded).toEqual({ status: 0, output: "Reading images.tar\nLoaded 5 images.\n" });

  if (second) {
    // Named by DOCKER_HOST it counts as the user's engine, whose default base is not the saver's.
    const asUsers = { ...env, DOCKER_HOST: second.address };
    expect((await pullrig(["images", "list"], { cwd, env: asUsers })).output).toMatch(/^tools +built/m);
    // Without the saver's own tags, the run finds its images as it does under any other default.
    for (const tag of saved.output.match(/^pullrig\/\S+/gm)) await second.docker.getImage(tag).remove();
  }
  const { status, output } = await pullrig(["run", "pull.scenario.ts", "--containerd", version], { cwd, env });
  expect(status, output).toBe(0);
  expect(output).not.toMatch(/adding|installing|bootstrapping|downloading/);
  expect(outside.requests).toEqual([]);
});
