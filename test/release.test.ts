// What users made with a release must keep working. In test/release, e81455f wrote the files named probe-*, and ee758a6
// wrote the rest.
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

function expectToFitSchema(name, file = name) {
  const validator = new Ajv();
  const schema = readJson(packagePath("schemas", name.replace(".json", ".schema.json")));
  expect(validator.validate(schema, readJson(stored(file))), validator.errorsText()).toBe(true);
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

test.for([
  ["collect.tar.gz", "repro.json", ["--image", "quay.io/acme/app:1", "--containerd", "1.7", "--egress", "reject"]],
  ["probe-containerd.tar.gz", "probe-containerd.json", []],
  ["probe-docker.tar.gz", "probe-docker.json", []],
])("its archive %s gets the answer in its %s", async ([archive, answer, options], context) => {
  expectToFitSchema("repro.json", answer);
  const cwd = project(context);

  const { status, output } = await pullrig(["repro", stored(archive), ...options], { cwd });

  expect(status, output).toBe(1);
  const answerOf = ({ results: [{ reproduced, failure, route, causes, fix }] }) => ({
    outcome: [reproduced, failure, route, fix.proved],
    causes: causes.map(({ code, file, line }) => [code, file, line]),
  });
  expect(answerOf(readJson(join(cwd, "pullrig-repro/repro.json"))), output).toEqual(answerOf(readJson(stored(answer))));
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
