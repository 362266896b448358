import { execFile } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../harness/support/paths.js";
import { project, pullrig, resultsIn, scenarioFile } from "./testing/cli.js";

const secrets = packagePath("test/cases/secrets");
const pem = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs8", format: "pem" });
const keyLines = pem.split("\n").filter((line) => line.length === 64);

test.for([
  ["ten planted values", "PLANTED6"],
  ["a private key on one line", pem.replaceAll("\n", "\\n")],
])("repro finds the fault, and hands over nothing of %s", async ([, key], context) => {
  const cwd = project(context);
  cpSync(secrets, cwd, { recursive: true });
  const config = join(cwd, "node/etc/containerd/config.toml");
  writeFileSync(config, readFileSync(config, "utf8").replace("PLANTED6", key));
  const hosts = Array.from(
    { length: 5000 },
    (_, n) => `10.9.${n >> 8}.${n & 255} h${n}.test # asked for by team ${n}\n`,
  );
  writeFileSync(join(cwd, "node/etc/hosts"), hosts.join(""), { flag: "a" });
  const options = ["--log", "log.txt", "--egress", "reject", "--containerd", "1.7", "--out", "out"];

  const { output } = await pullrig(["repro", "node", ...options], { cwd });

  expect(output).toContain("| export HTTPS_PROXY=http://proxy.example.test:8080");
  expect(output).toMatch(/^Reproduced: [^]*\+HTTPS_PROXY=[^]*Unexplained:\n.*ExecStartPre\n/m);
  const files = readdirSync(join(cwd, "out")).map((name) => readFileSync(join(cwd, "out", name), "utf8"));
  expect(files).toHaveLength(5);
  for (const text of [output, ...files]) {
    expect(text.match(/.{0,80}PLANTED\d+/g)).toBeNull();
    expect(keyLines.filter((line) => text.includes(line.slice(0, 16)))).toEqual([]);
  }
});

test("explain shows systemd's complaint and the failure, without their values", async (context) => {
  // Only a complaint that may bear on a proxy is shown, so the log gets one.
  const log = readFileSync(join(secrets, "log.txt"), "utf8");
  const cwd = project(context, { "log.txt": log + log.replace("/etc/default/containerd", "/etc/default/proxy") });
  const { output } = await pullrig(["explain", "log.txt"], { cwd });
  expect(output).toContain("'export REGISTRY_PW=***'");
  expect(output).toContain("https://blobs.example.test/…?***");
  expect(output).not.toContain("PLANTED");
});

test("no secret of a command, a script or a variable reaches a report", async (context) => {
  const body = String.raw`
    scenario("logs in", { containerd: "any" }, async ({ lab }) => {
      const node = await lab.node();
      await node.write("/usr/local/bin/docker", '#!/bin/sh\necho "$@"\n', { mode: 0o755 });
      await node.write("/root/install.sh", "set -x\nmkdir -p /opt/kept\nDOCKER_PWD=PLANTED1; echo $DOCKER_PWD\n");
      await node.copy("./copied.sh", "/root/copied.sh");
      await node.run("bash /root/install.sh; bash -x /root/copied.sh");
      await node.run("docker login -p PLANTED2 a.test; docker --token 'PLANTED3 PLANTED4'");
      await node.run(["docker", "login", "--password", "PLANTED5; PLANTED6"]);
      await node.run('echo $GH_PAT $X; docker login -p "$X"', { env: { GH_PAT: "PLANTED7", X: "PLANTED8" } });
      console.log("saw PLANTED7");
      throw new Error("saw PLANTED2", { cause: new Error("PLANTED1") });
    });`;
  const copied = "echo PLANTED9 | docker login --password-stdin\ndocker --creds bob:PLANTED10\n";
  const cwd = project(context, { "own.scenario.ts": scenarioFile(body), "copied.sh": copied });

  const { status, output } = await pullrig(["run", "own.scenario.ts", "--out", "out"], { cwd });

  expect(status, output).toBe(1);
  const { steps } = resultsIn(cwd, "out").cells[0];
  expect(steps.map(({ ok }) => ok)).toEqual([true, true, true, true]);
  expect(steps[0].message).toContain("+ mkdir -p /opt/kept");
  const files = readdirSync(join(cwd, "out")).map((name) => readFileSync(join(cwd, "out", name), "utf8"));
  expect(files).toHaveLength(4);
  for (const text of [output, ...files]) expect(text.match(/.{0,80}PLANTED\d+/g)).toBeNull();
});

test.for([
  ["merge", "throw error", /Error: GH_PAT=\*\*\*[^]*Caused by: Error: docker login -p \*\*\*/],
  ["explain", "Promise.reject(error)", /Error: The message is withheld.*\n +at /],
])("a crash of %s by `%s` is masked", async ([command, crash, shown], context) => {
  const preload = `const error = new Error("GH_PAT=PLANTED1", { cause: new Error("docker login -p PLANTED2") });
    process.once("beforeExit", () => { ${crash}; });`;
  const cwd = project(context, { "crash.cjs": preload });
  const { status, output } = await pullrig([command, "none"], { cwd, env: { NODE_OPTIONS: "--require ./crash.cjs" } });
  expect(status).toBe(3);
  expect(output).toMatch(shown);
  expect(output).not.toContain("PLANTED");
});

test("an error outside any cell is masked, in pullrig run and under plain vitest", async (context) => {
  const body = `let crash;
    const secret = "PLANTED" + 1;
    const crashed = new Promise((resolve) => (crash = resolve));
    crashed.then(() => { throw new Error("loose " + secret, { cause: new Error(secret) }); });
    scenario("learns", { containerd: "any" }, async ({ lab }) => {
      await lab.registry("a.test", { login: { user: "bob", password: secret } });
      crash();
      await lab.publish("a.test/app:1");
    });`;
  const plugin = JSON.stringify(packagePath("dist/harness/vitest/plugin.js"));
  const config = `import { pullrig } from ${plugin}; export default { cacheDir: "cache", plugins: [pullrig()] };`;
  const cwd = project(context, { "own.scenario.ts": scenarioFile(body), "vitest.config.mjs": config });
  symlinkSync(packagePath("node_modules"), join(cwd, "node_modules"));
  const vitest = [packagePath("node_modules/vitest/vitest.mjs"), "run", "--configLoader", "native"];

  const outputs = await Promise.all([
    pullrig(["run", "own.scenario.ts"], { cwd }).then(({ output }) => output),
    new Promise((resolve) => execFile(process.execPath, vitest, { cwd }, (_, ...streams) => resolve(streams.join("")))),
  ]);

  for (const output of outputs) {
    expect(output).toContain("loose ***");
    expect(output).not.toContain("PLANTED");
  }
});
