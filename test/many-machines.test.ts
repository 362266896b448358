import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { afterAll, expect, test } from "vitest";
import { acquireEngine } from "../harness/engine/connect.js";
import { builtInVersions } from "../harness/support/versions.js";
import { packagePath } from "../harness/support/paths.js";
import { project, pullrig, resultsIn, scenarioFile } from "./testing/cli.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

const versions = builtInVersions.map(({ label }) => label);

const pullsWith = (egress) => `
  scenario("pulls once", { containerd: "any" }, async ({ lab }) => {
    const image = await lab.publish("quay.io/acme/app:1");
    const { ok } = await (await lab.node({ egress: "${egress}" })).pull(image);
    expect(ok).toBe(${egress === "open"});
  });`;

const suite = scenarioFile(`
  scenario("passes", () => {});
  scenario("fails from 2.0", ({ containerd }) => expect(containerd.satisfies("<2")).toBe(true));
  scenario("applies from 1.7", { containerd: ">=1.7" }, () => {});
  ${pullsWith("reject")}`);

function outcomes({ cells }) {
  return cells.map(({ file, scenario, label, containerd, systemd, verdict, steps }) => {
    return {
      file,
      scenario,
      label,
      containerd,
      systemd,
      verdict,
      steps: steps.map(({ failure, route }) => [failure, route]),
    };
  });
}

test("three shards merged, and a run of each version merged, give what one run gives", async (context) => {
  const cwd = project(context, { "small.scenario.ts": suite });
  const run = (out, ...args) => pullrig(["run", "small.scenario.ts", "--out", out, ...args], { cwd });
  const [whole] = await Promise.all([
    run("whole"),
    ...[1, 2, 3].map((index) => run(`shards/${index}`, "--shard", `${index}/3`)),
  ]);
  await Promise.all(versions.map((label) => run(`versions/${label}`, "--containerd", label)));

  const expected = outcomes(resultsIn(cwd, "whole"));
  expect(whole.status, whole.output).toBe(1);
  expect(expected).toHaveLength(3 * versions.length + 1);
  expect(new Set(expected.map(({ verdict }) => verdict))).toEqual(new Set(["pass", "fail", "skipped"]));
  expect([1, 2, 3].flatMap((index) => resultsIn(cwd, `shards/${index}`).cells)).toHaveLength(expected.length);

  const valid = new Ajv().compile(JSON.parse(readFileSync(packagePath("schemas/results.schema.json"), "utf8")));
  expect(valid(resultsIn(cwd, "whole"))).toBe(true);
  for (const parts of ["shards", "versions"]) {
    const { status, output } = await pullrig(["merge", parts, "--out", "merged"], { cwd });
    expect(status, output).toBe(1);
    expect(outcomes(resultsIn(cwd, "merged"))).toEqual(expected);
    expect(valid(resultsIn(cwd, "merged"))).toBe(true);
  }
});

test("a baseline shows what changed among the chosen cells, even as the run overwrites it", async (context) => {
  const cwd = project(context, {
    "suite/a.scenario.ts": scenarioFile(
      `scenario("steady", () => {}); scenario("turns", () => {}); ${pullsWith("open")}`,
    ),
    "suite/b.scenario.ts": scenarioFile(`scenario("deleted", () => {});`),
    "other/c.scenario.ts": scenarioFile(`scenario("not chosen", () => {});`),
  });
  await pullrig(["run", "suite", "other", "--containerd", "1.6,1.7"], { cwd });
  rmSync(join(cwd, "suite/b.scenario.ts"));
  const edited = `scenario("steady", () => {}); scenario("turns", () => expect(1).toBe(2)); scenario("added", () => {});`;
  writeFileSync(join(cwd, "suite/a.scenario.ts"), scenarioFile(edited + pullsWith("reject")));

  const args = ["run", "suite", "--containerd", "1.7", "--baseline", "pullrig-results/results.json", "--bisect"];
  const { status, output } = await pullrig(args, { cwd });

  expect(status, output).toBe(1);
  expect(/Changed since the baseline\n([^]*?)\n\n/.exec(output)[1].split("\n")).toEqual([
    "  turns [1.7]: pass → fail",
    "  added [1.7]: new, pass",
    "  pulls once [any]: step 1: pull (success, via direct) → pull (connection-refused, via direct)",
    "  deleted [1.7]: gone, was pass",
  ]);
  expect(readFileSync(join(cwd, "pullrig-results/summary.md"), "utf8")).toMatch(
    /Changed since the baseline\n\n- .*turns.*pass → fail/,
  );
});

test.concurrent.for([
  [["--shard", "4/3"], 2, "Give i/n"],
  [["--baseline", "none.json"], 2, "There is no file none.json"],
  [["--shard", "4/3", "--bisect"], 125, "Give i/n"],
  [["--bisect", "--containerd", "0.1"], 125, "0.1"],
  [["--bisect", "--containerd", "1.7"], 125, "1 rig error"],
  [["--bisect", "--help"], 0, "Examples:"],
])("with no engine, run %j exits with %i", async ([args, status, words], context) => {
  const cwd = project(context, { "one.scenario.ts": scenarioFile(`scenario("passes", () => {});`) });
  const ended = await pullrig(["run", ".", ...args], { cwd, env: { DOCKER_HOST: `unix://${cwd}/none.sock` } });
  context.expect(ended).toEqual({ status, output: expect.stringContaining(words) });
});
