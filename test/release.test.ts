// What users made with the release at ee758a6 must keep working. That commit wrote every file in test/release.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { readIndex } from "../harness/engine/images/saved-index.js";
import { packagePath } from "../harness/support/paths.js";
import { project, pullrig, resultsIn } from "./testing/cli.js";
import { runReleasedScenarios, stored } from "./testing/release.js";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function expectToFitSchema(name) {
  const validator = new Ajv();
  const schema = readJson(packagePath("schemas", name.replace(".json", ".schema.json")));
  expect(validator.validate(schema, readJson(stored(name))), validator.errorsText()).toBe(true);
}

// The soak test runs them on the other versions.
test("its scenarios pass after the upgrade steps", { timeout: 1_200_000 }, (context) =>
  runReleasedScenarios(context, "1.7"),
);

test("its results.json opens whole, and serves as a baseline", async (context) => {
  expectToFitSchema("results.json");
  const cwd = project(context);
  expect(await pullrig(["merge", stored("results.json")], { cwd })).toMatchObject({ status: 0 });
  expect(resultsIn(cwd).cells).toEqual(readJson(stored("results.json")).cells);

  const again = await pullrig(["run", "1b", "--containerd", "1.7", "--baseline", stored("results.json")], { cwd });
  expect(again.status, again.output).toBe(0);
  expect(resultsIn(cwd).changes).toEqual([]);
});

test("its collect archive gets the answer in its repro.json", async (context) => {
  expectToFitSchema("repro.json");
  const cwd = project(context);
  const options = ["--image", "quay.io/acme/app:1", "--containerd", "1.7", "--egress", "reject"];

  const { status, output } = await pullrig(["repro", stored("collect.tar.gz"), ...options], { cwd });

  expect(status, output).toBe(1);
  const answerOf = ({ results: [{ reproduced, failure, route, causes, fix }] }) => ({
    outcome: [reproduced, failure, route, fix.proved],
    causes: causes.map(({ code, file, line }) => [code, file, line]),
  });
  expect(answerOf(readJson(join(cwd, "pullrig-repro/repro.json")))).toEqual(answerOf(readJson(stored("repro.json"))));
});

test("the scenario that its repro wrote passes", async (context) => {
  const cwd = project(context);
  copyFileSync(stored("repro.scenario.ts"), join(cwd, "repro.scenario.ts"));
  const { output } = await pullrig(["run", "repro.scenario.ts", "--containerd", "1.7"], { cwd });
  expect(output).toContain("2 passed, 0 failed\n");
});

test("the index of its saved images opens whole", async () => {
  const { formatVersion, ...index } = JSON.parse(execFileSync("tar", ["-xOf", stored("images-index.tar")]));
  expect([formatVersion, await readIndex(stored("images-index.tar"))]).toEqual([1, index]);
});
