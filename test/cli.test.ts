import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, pullrig } from "./testing/cli.js";

const escape = "\u001b";

test("output has colour only on a terminal, and none with NO_COLOR", async (context) => {
  const cwd = project(context, { "terminal.cjs": "process.stdout.isTTY = true;" });
  const doctor = async (env) =>
    (await pullrig(["doctor"], { cwd, env: { TERM: "xterm", NO_COLOR: "", ...env } })).output;
  const terminal = { NODE_OPTIONS: "--require ./terminal.cjs" };

  expect(await doctor(terminal)).toContain(escape);
  expect(await doctor({ ...terminal, NO_COLOR: "1" })).not.toContain(escape);
  expect(await doctor({ CI: "true" })).not.toContain(escape);
});

test.for([
  [["run", "--containerd", "1.5", "--containerd", "1.7"], /1\.5/],
  [["images", "build", "--containerd", "1.5", "--containerd", "1.7"], /1\.5/],
  [["shell", "1b", "--containerd", "1.6", "--containerd", "1.7"], /Give --containerd one version/],
  [["run", "--scenario", "typo", "--scenario", "other"], /^pullrig: No scenario is named "typo"/],
  [["merge", "none", "--out", "a", "--out", "b"], /^Warning: --out takes one value, so only the last of the 2 counts/],
])("a repeated flag loses no value in silence: %j", async ([args, message], context) => {
  expect(await pullrig(args, { cwd: project(context) })).toEqual({ status: 2, output: expect.stringMatching(message) });
});

const drawn = ["junit.xml", "report.html", "summary.md"];

test.for([
  ["run --typo --out out", ["results.json.previous"]],
  ["run --shard --out=out --baseline out", ["results.json.previous"]],
  ["merge --out out", ["results.json.previous"]],
  ["merge out --typo --out out", ["results.json"]],
  ["merge out missing --out out", ["results.json"]],
  ["run --out out --help", [...drawn, "results.json"]],
  ["list --out out", [...drawn, "results.json"]],
])("of an earlier run's files, `%s` leaves %j", async ([line, left], context) => {
  const cwd = project(context, Object.fromEntries([...drawn, "results.json"].map((name) => [`out/${name}`, "{}"])));
  await pullrig(line.split(" "), { cwd });
  expect(readdirSync(join(cwd, "out")).sort()).toEqual(left.sort());
});
