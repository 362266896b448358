import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../harness/support/paths.js";
import { resultsIn } from "./testing/cli.js";
import {
  checkTypes,
  imageTags,
  installInEmptyProject,
  oneBuiltInCell,
  packCheckout,
  shell,
  succeed,
} from "./testing/package.js";
import { scenarioApiWorksIn } from "./testing/scenario-api.js";

const scratch = mkdtempSync(join(tmpdir(), "pullrig-test-"));
const user = join(scratch, "a user's project");
const installed = join(user, "node_modules/pullrig");

const userFiles = {
  "own.scenario.ts": `import { expect, scenario, type Node } from "pullrig";
    scenario("a node with no proxy is refused", { containerd: "any" }, async ({ lab }) => {
      const image = await lab.publish("quay.io/acme/app:1");
      const node: Node = await lab.node({ egress: "reject" });
      expect(await node.pull(image)).toFailWith("connection-refused", { via: "direct" });
    });`,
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
    });
    scenario.skip.each([["a", 1], ["b", 2]])("%s", (text, count, { lab }) => void [text.repeat(count), lab.ca]);
    scenario.fails.each([{ count: 1 }])("$count", { slow: true }, ({ count }, { lab }) => {
      // @ts-expect-error
      void lab.publish(count);
    });`,
  "library.ts": `import { RigError, startRig, type Lab, type Rig } from "pullrig/lab";
    import { startProxy, type RunningProxy } from "pullrig/proxy";
    export async function main(): Promise<RigError | RunningProxy> {
      await using rig: Rig = await startRig({ concurrency: 2 });
      const lab: Lab = await rig.lab({ containerd: "1.7" });
      // @ts-expect-error
      await lab.node({ egress: "closed" });
      // @ts-expect-error
      await rig.engine();
      return lab.ca ? new RigError("x") : startProxy({ host: "127.0.0.1", port: 0, config: { rules: [], otherwise: "deny" } });
    }`,
};
const typedFiles = ["own.scenario.ts", "mistakes.ts", "library.ts"];
/** vitest would run a second file that is named as a scenario. */
const plainCopyOf = (name) => `plain/${name.replace(".scenario", "")}`;

beforeAll(async () => {
  await installInEmptyProject(user, await packCheckout());
  for (const [name, content] of Object.entries(userFiles)) writeFileSync(join(user, name), content);
  // As `npm init` makes it: with no "type", so its files are CommonJS.
  mkdirSync(join(user, "plain"));
  writeFileSync(join(user, "plain/package.json"), "{}");
  for (const name of typedFiles) cpSync(join(user, name), join(user, plainCopyOf(name)));
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("the package holds what a user needs, and no tests, sources or stale files", () => {
  const files = readdirSync(installed, { recursive: true }).filter((file) => !file.startsWith("node_modules"));
  expect(files).toEqual(
    expect.arrayContaining([
      "CHANGELOG.md",
      "bin/collect.sh",
      "dist/harness/index.d.ts",
      "dist/report-page/main.js",
      "images/node/Dockerfile",
      "scenarios/field/catalogue.json",
      "schemas/results.schema.json",
    ]),
  );
  expect(
    files.filter((file) => /\.test\.[jt]s|\btesting\b|stale\.js|^(harness|proxy|scripts|test)\b/.test(file)),
  ).toEqual([]);
});

test("every relative link in its pages leads to something in the package", () => {
  const links = globSync("**/*.md", { cwd: installed, ignore: ["node_modules"] }).flatMap((page) =>
    new MarkdownIt()
      .parse(readFileSync(join(installed, page), "utf8"), {})
      .flatMap(({ children }) => children ?? [])
      .map((token) => token.attrGet("href") ?? token.attrGet("src"))
      .filter((link) => link && !/^(https?:|#)/.test(link))
      .map((link) => ({ page, target: join(dirname(page), decodeURI(link.split("#")[0])) })),
  );
  expect(links).toContainEqual({ page: "README.md", target: "docs/report.png" });
  expect(links.filter(({ target }) => !existsSync(join(installed, target)))).toEqual([]);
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
  ["node16", "node16"],
  ["nodenext", "nodenext"],
  ["esnext", "bundler"],
])("its types pass a strict check with module %s and resolution %s", async ([module, resolution]) => {
  const files = [...Object.keys(userFiles), ...typedFiles.map(plainCopyOf)];
  expect(await checkTypes(user, files, module, resolution)).toMatchObject({ status: 0, stdout: "" });
});

test("the manual's node:test example passes, and can load neither vitest nor testcontainers", async () => {
  const hook = `export function resolve(name, context, next) {
    if (/^(@?vitest|testcontainers)\\b/.test(name)) throw new Error(name + " was loaded");
    return next(name, context);
  }`;
  writeFileSync(join(user, "plain/hook.mjs"), hook);
  writeFileSync(
    join(user, "plain/register.mjs"),
    'import { register } from "node:module"; register("./hook.mjs", import.meta.url);',
  );
  cpSync(packagePath("docs/examples/library.test.mjs"), join(user, "plain/library.mjs"));
  const command = [process.execPath, "--import", "./register.mjs", "--test-reporter=tap", "library.mjs"];
  expect(await succeed(join(user, "plain"), command)).toContain("# pass 1\n");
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

scenarioApiWorksIn(user);
