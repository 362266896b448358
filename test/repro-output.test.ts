import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { packagePath } from "../harness/support/paths.js";
import { project, pullrig, resultsIn, startPullrig } from "./testing/cli.js";

const dropIn = "etc/systemd/system/containerd.service.d/proxy.conf";
// Two faults: no section header, and a password whose # is not encoded.
const content = '# `date` ${HOME} \\o/\nEnvironment="HTTPS_PROXY=http://bob:Zebra#quartz@proxy.corp.test:3128"\n';

test("a reproduction is handed over without its password, and its scenario works", async (context) => {
  const cwd = project(context, { [`node/${dropIn}`]: content });
  const read = (path) => readFileSync(join(cwd, path), "utf8");
  const options = ["--image", "quay.io/acme/app:1", "--egress", "reject", "--containerd", "1.7", "--out", "out"];

  const { status, output } = await pullrig(["repro", "node", ...options], { cwd });

  expect(status, output).toBe(1);
  const names = readdirSync(join(cwd, "out")).sort();
  expect(names).toEqual(["fix.diff", "note.txt", "report.html", "repro.json", "repro.scenario.ts"]);
  for (const text of [output, ...names.map((name) => read(`out/${name}`))]) expect(text).not.toMatch(/Zebra|quartz/);

  const json = JSON.parse(read("out/repro.json"));
  const schema = JSON.parse(readFileSync(packagePath("schemas/repro.schema.json"), "utf8"));
  expect(new Ajv().compile(schema)(json)).toBe(true);
  expect(json.results[0].causes).toHaveLength(2);
  expect(json).toMatchObject({ findings: [{ basis: "proved" }, { basis: "proved" }], unexplained: [] });
  expect(json.results[0].fix).toMatchObject({
    proved: true,
    instructions: expect.arrayContaining([expect.stringContaining("bob:***@")]),
  });

  // A diff cannot hold the line with the password, so a command edits this file.
  expect(json.findings[0].fix).toMatchObject({ diff: "", steps: [{ do: "edit" }, { do: "restart" }] });
  // That command is too long for the terminal, which says where it is.
  expect(read("out/note.txt")).toContain(json.findings[0].fix.command);
  expect(output).toMatch(/command.* in note\.txt/);

  const rerun = await pullrig(["run", "out/repro.scenario.ts", "--containerd", "1.7"], { cwd });
  expect(rerun.status, rerun.output).toBe(0);
  expect(resultsIn(cwd).cells.map(({ verdict }) => verdict)).toEqual(["pass", "pass"]);
});

const lastAnswer = { "out/repro.json": "{}", "out/fix.diff": "--- a", "out/report.html": "<p>" };
const leftIn = (cwd) =>
  Object.fromEntries(
    readdirSync(join(cwd, "out")).map((name) => [`out/${name}`, readFileSync(join(cwd, "out", name), "utf8")]),
  );
const soundNode = { "node/etc/containerd/config.toml": "version = 2\n" };
const image = ["--image", "quay.io/acme/app:1"];

test.for([
  ["a mistyped path", ["nod", ...image]],
  ["a mistyped log", ["node", "--log", "lgo.txt"]],
  ["an unknown flag", ["node", "--imag", "quay.io/acme/app:1"]],
  ["a wrong value", ["node", ...image, "--egress", "shut"]],
  ["an unknown version", ["node", ...image, "--containerd", "1.5"]],
  ["a missing image, which only the lab shows to be needed", ["node", "--containerd", "1.7"]],
])("the last answer outlives %s", async ([, args], context) => {
  const cwd = project(context, { ...soundNode, ...lastAnswer });
  const { status, output } = await pullrig(["repro", ...args, "--out", "out"], { cwd });
  expect(status, output).toBe(2);
  expect(leftIn(cwd)).toEqual(lastAnswer);
});

test("a run that is killed leaves no earlier answer as its own", async (context) => {
  const cwd = project(context, { ...soundNode, ...lastAnswer });
  const run = startPullrig(["repro", "node", ...image, "--containerd", "1.7", "--out", "out"], { cwd });
  await run.printed("Rebuilding");
  run.child.kill("SIGKILL");
  await run.ended;
  expect(leftIn(cwd)).toEqual({});
});

test("the findings come before the lab, and the fix before the real time-out has proved it", async (context) => {
  const cwd = project(context, {
    [`node/${dropIn}`]: `[Service]\nEnviroment=HTTPS_PROXY=http://bob:Zebra9quartz@proxy.corp.test:3128\n`,
  });
  const run = startPullrig(["repro", "node", ...image, "--containerd", "1.7", "--out", "out"], { cwd });
  let stdout = "";
  run.child.stdout.on("data", (chunk) => (stdout += chunk));
  await run.printed("nothing is proved yet");
  expect(run.output).toMatch(
    /^First findings, not yet tried in the lab:\n.*proxy.conf:2\n.*bob:\*\*\*@[^]*^Rebuilding.*\n\nWith the fix above, a fresh node pulled, through the proxy, on containerd 1\.7.*\n.*still waiting for its real timeout/m,
  );
  expect([stdout, leftIn(cwd)]).toEqual(["", {}]);

  const { status, output } = await run.ended;
  expect(status, output).toBe(1);
  expect(stdout).toMatch(/^Proved: [^]*i\/o timeout[^]*Fix, proved in the lab/);
  expect(output).not.toMatch(/Zebra|quartz/);
});

test("a Talos node is asked for nothing that needs a shell, and its possible cause is not denied", async (context) => {
  const cwd = project(context);
  const [node, log] = ["node", "log.txt"].map((name) => packagePath(`test/cases/talos-mirror-path/${name}`));
  const { output } = await pullrig(["repro", node, "--log", log], { cwd });
  expect(output).toMatch(/^Cannot tell: there is a possible cause, [^]*Possible cause: .*hosts\.toml:1/);
  for (const text of [output, readFileSync(join(cwd, "pullrig-repro/note.txt"), "utf8")]) {
    expect(text).toMatch(/run this where you use talosctl.*:\n +talosctl logs cri\n/);
    expect(text).not.toMatch(/collect\.sh|sudo|on the node|as root/);
  }
});

test("the renames of a fix are one list, whether or not a diff can hold them", async () => {
  const [node, log] = ["node", "log.txt"].map((name) => packagePath(`test/cases/client-cert-folder/${name}`));
  const { output } = await pullrig(["explain", node, "--log", log], {});
  expect(output.match(/^.*Rename/gm)).toEqual(Array(3).fill("  - Rename"));
});

test("cannot-tell exits with 4", async (context) => {
  const cwd = project(context);
  const node = packagePath("test/cases/ipv6-proxy/node");
  const { status, output } = await pullrig(["repro", node, ...image], { cwd });
  expect([status, output]).toEqual([4, expect.stringMatching(/^Cannot tell/)]);
});
