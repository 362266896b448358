import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../harness/paths.js";
import { resultsIn } from "./testing/cli.js";
import {
  copyCheckout,
  imageTags,
  installInEmptyProject,
  oneBuiltInCell,
  ownScenario,
  shell,
  succeed,
} from "./testing/package.js";

const scratch = mkdtempSync(join(tmpdir(), "pullrig-test-"));
const user = join(scratch, "a user's project");
const installed = join(user, "node_modules/pullrig");

const userFiles = {
  "own.scenario.ts": ownScenario,
  "vitest.config.ts": readFileSync(packagePath("docs/examples/vitest.example.ts")),
  "other.test.ts": `import { afterAll, expect, test } from "vitest";
    let running = 0;
    let most = 0;
    test.concurrent.for([1, 2, 3, 4, 5, 6, 7, 8])("other %i", async () => {
      most = Math.max(most, ++running);
      await new Promise((done) => setTimeout(done, 20));
      running--;
    });
    afterAll(() => expect(most, "vitest's own limit").toBeLessThanOrEqual(5));`,
  "mistakes.ts": `import { expect, scenario } from "pullrig";
    scenario("mistakes", async ({ lab }) => {
      // @ts-expect-error
      const node = await lab.node({ egress: "closed" });
      // @ts-expect-error
      expect(await node.pull("quay.io/a")).toFailWith("no-such-kind");
    });`,
};

beforeAll(async () => {
  const copy = join(scratch, "copy");
  await copyCheckout(copy);
  symlinkSync(packagePath("node_modules"), join(copy, "node_modules"));
  mkdirSync(join(copy, "dist/harness"), { recursive: true });
  writeFileSync(join(copy, "dist/harness/stale.js"), "");
  const [{ filename }] = JSON.parse(await succeed(copy, ["npm", "pack", "--json", "--pack-destination", scratch]));
  await installInEmptyProject(user, join(scratch, filename));
  for (const [name, content] of Object.entries(userFiles)) writeFileSync(join(user, name), content);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("the package holds what a user needs, and no tests, sources or stale files", () => {
  const files = readdirSync(installed, { recursive: true }).filter((file) => !file.startsWith("node_modules"));
  expect(files).toEqual(
    expect.arrayContaining([
      "bin/collect.sh",
      "dist/harness/index.d.ts",
      "dist/report-page/main.js",
      "images/node/Dockerfile",
      "scenarios/field/catalogue.json",
      "schemas/results.schema.json",
    ]),
  );
  expect(files.filter((file) => /\.test\.|\btesting\b|stale\.js|^(harness|proxy|scripts|test)\b/.test(file))).toEqual(
    [],
  );
});

test("it uses the same images as the checkout", async () => {
  const tags = await imageTags(installed);
  expect(tags).toContainEqual(expect.stringMatching(/^pullrig\/gateway:/));
  expect(tags).toEqual(await imageTags(packagePath()));
});

test("it runs a built-in scenario and the project's own", async () => {
  const run = await shell(user, ["npx", "--no", "pullrig", "run", "own.scenario.ts", ...oneBuiltInCell]);
  expect(run, run.stdout).toMatchObject({ status: 0, stderr: "" });
  const verdicts = Object.fromEntries(resultsIn(user).cells.map(({ file, verdict }) => [file, verdict]));
  expect(verdicts).toEqual({ "own.scenario.ts": "pass", [oneBuiltInCell[0]]: "pass" });
});

test.for([
  ["nodenext", "nodenext"],
  ["esnext", "bundler"],
])("its types pass a strict check with module %s and resolution %s", async ([module, resolution]) => {
  const tsc = [process.execPath, packagePath("node_modules/typescript/bin/tsc"), "--noEmit", "--strict"];
  const options = ["--target", "es2023", "--module", module, "--moduleResolution", resolution];
  expect(await shell(user, [...tsc, ...options, ...Object.keys(userFiles)])).toMatchObject({ status: 0, stdout: "" });
});

test("one line of vitest config runs the project's scenarios beside its other tests", async () => {
  const report = JSON.parse(await succeed(user, ["npx", "--no", "vitest", "run", "--reporter=json"]));
  const files = report.testResults.map(({ name }) => name.split("/").at(-1)).sort();
  expect(files).toEqual(["other.test.ts", "own.scenario.ts"]);
  expect(report.numPassedTests).toBe(9);
});

test("the other tests need no engine", async () => {
  const noEngine = { DOCKER_HOST: `unix://${scratch}/absent.sock` };
  const run = await shell(user, ["npx", "--no", "vitest", "run", "-t", "other", "--reporter=json"], noEngine);
  expect(run).toMatchObject({ status: 0, stderr: "" });
  expect(JSON.parse(run.stdout).numPassedTests).toBe(8);
});
