import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../harness/support/paths.js";
import { notInCi, project, resultsIn, scenarioFile, startPullrig } from "./cli.js";
import { shell } from "./package.js";

/** Every cell waits until two have started, so vitest's idea of the current test is wrong for at least one. */
const overlapping = `import { expect as vitestExpect } from "vitest";
  const once = { containerd: "any" };
  let started = 0;
  const overlap = () => (started++, expect.poll(() => started, { timeout: 120_000 }).toBeGreaterThan(1));`;

const assertions = scenarioFile(`${overlapping}
  scenario("soft", once, async () => {
    await overlap();
    expect.soft({ proxy: "got-1" }).toEqual({ proxy: "wanted-1" });
    expect.soft("got-2").not.toBe("got-2");
    await expect.soft(Promise.resolve("got-3")).resolves.toBe("wanted-3");
    expect.soft("got-4").toMatchInlineSnapshot('"wanted-4"');
  });
  scenario("bystander", once, async () => {
    expect.assertions(3);
    await overlap();
    expect.soft(1).toBe(1);
    await expect(Promise.resolve(1)).resolves.toBe(1);
    vitestExpect(1).toBe(1);
  });
  scenario("count", once, () => expect.assertions(1));
  scenario("none", once, () => expect.hasAssertions());
  scenario("poll", once, () => expect.poll(() => "never", { timeout: 50 }).toBe("ready"));
  scenario("loose poll", once, () => void expect.poll(() => 1).toBe(1));
  scenario("loose resolves", once, () => {
    expect(new Promise((resolve) => setTimeout(resolve, 200, "slow"))).resolves.toBe("quick");
  });
  scenario("foreign soft", once, () => vitestExpect.soft(1).toBe(2));
  scenario("foreign snapshot", once, () => vitestExpect(1).toMatchSnapshot());
  scenario.each([[1, 1], [2, 3]])("pair %i", once, (a, b, { lab }) => expect([a, "node" in lab]).toEqual([b, true]));
  scenario.fails.each([{ n: 1 }, { n: 2 }])("fails $n", once, ({ n }) => expect.soft(n).toBe(2));
  scenario.fails("broken lab", once, async ({ lab }) => {
    await expect.soft((await lab.node()).run("pkill -KILL -x agent; sleep 60")).resolves.toBeDefined();
  });
  scenario.skip("skipped", once, () => expect.unreachable());`);

const outcomes = {
  soft: ["fail", /wanted-1[^]*got-2[^]*wanted-3[^]*wanted-4/],
  bystander: ["pass"],
  count: ["fail", /number of assertions to be 1, but got 0/],
  none: ["fail", /any number of assertion, but got none/],
  poll: ["fail", /'never' to be 'ready'/],
  "loose poll": ["fail", /was not awaited/],
  "loose resolves": ["fail", /'slow' to be 'quick'/],
  "foreign soft": ["fail", /needs the `expect` from "pullrig"/],
  "foreign snapshot": ["fail", /without test context/],
  "pair 1": ["pass"],
  "pair 2": ["fail", /\[ 3, true \]/],
  "fails 1": ["pass"],
  "fails 2": ["fail", /but it passed/],
  "broken lab": ["rig-error", /The node "node" stopped/],
  skipped: ["skipped"],
};

const snapshots = scenarioFile(`${overlapping}
  scenario.each(["a", "b"])("snapshot %s", once, async (letter) => {
    await overlap();
    expect(letter + process.env.VALUE).toMatchSnapshot();
    expect.soft(process.env.VALUE).toMatchInlineSnapshot();
    await expect.soft(Promise.resolve(process.env.VALUE)).resolves.toMatchInlineSnapshot();
  });`);

const focused = scenarioFile(`
  scenario("other", { containerd: "any" }, () => expect.unreachable());
  scenario.only("focus", { containerd: "any" }, () => {});`);

const byName = (entries) => Object.fromEntries(entries);

/** Defines the tests of `expect` and of `scenario`'s modifiers, with the packages of the project in `user`. */
export function scenarioApiWorksIn(user, nodePath = () => process.execPath) {
  async function pullrigRun(cwd, args, env) {
    const run = await shell(cwd, [nodePath(), "node_modules/.bin/pullrig", "run", ".", ...args], env);
    const cells = run.status === 2 ? [] : resultsIn(cwd).cells;
    return { ...run, cells: byName(cells.map(({ scenario, verdict, reason }) => [scenario, { verdict, reason }])) };
  }

  async function plainVitest(cwd, args, env) {
    const vitest = [nodePath(), "node_modules/.bin/vitest", "run"];
    const run = await shell(cwd, [...vitest, "--reporter=json", "--outputFile=out.json", ...args], env);
    const [{ assertionResults }] = JSON.parse(readFileSync(join(cwd, "out.json"), "utf8")).testResults;
    const cells = assertionResults.map(({ title, status, failureMessages: [reason = ""] }) => {
      const verdict = reason.startsWith("RigError") ? "rig-error" : status.replace(/(?<=pass|fail)ed/, "");
      return [title.replace(" [any]", ""), { verdict, reason }];
    });
    return { ...run, cells: byName(cells) };
  }

  // Each version of vitest caches modules in its own way.
  test("--watch runs the edited code", async (context) => {
    const own = scenarioFile('import { name } from "./name.js"; scenario(name, { containerd: "any" }, () => {});');
    const cwd = project(context, { "own.scenario.ts": own, "name.ts": 'export const name = "before";' });
    const command = [nodePath(), join(user, "node_modules/.bin/pullrig")];
    const run = startPullrig(["run", ".", "--watch"], { cwd, command });
    context.onTestFinished(async () => void (run.child.kill(), await run.ended));
    await run.printed("Waiting for a change.");
    run.output = "";
    writeFileSync(join(cwd, "name.ts"), 'export const name = "after";');
    await run.printed("Waiting for a change.");
    expect(resultsIn(cwd).cells).toMatchObject([{ scenario: "after", verdict: "pass" }]);
  });

  describe.concurrent.for([
    ["pullrig run", pullrigRun],
    ["plain vitest", plainVitest],
  ])("under %s", ([, run]) => {
    function folderWith(context, source) {
      const config = readFileSync(packagePath("docs/examples/vitest.example.ts"));
      const cwd = project(context, { "own.scenario.ts": source, "vitest.config.mts": config });
      symlinkSync(join(user, "node_modules"), join(cwd, "node_modules"));
      return cwd;
    }

    test("each assertion and modifier decides its own cell, and no other", async (context) => {
      const { cells, stdout, stderr } = await run(folderWith(context, assertions), [], notInCi);
      const expected = Object.entries(outcomes).map(([name, [verdict, reason]]) => [
        name,
        { verdict, ...(reason && { reason: expect.stringMatching(reason) }) },
      ]);
      expect(cells, stdout + stderr).toMatchObject(byName(expected));
    });

    test("snapshots are missed in CI, written elsewhere, compared and updated", async (context) => {
      const cwd = folderWith(context, snapshots);
      const stored = join(cwd, "__snapshots__/own.scenario.ts.snap");
      const both = (cell) => ({ "snapshot a": cell, "snapshot b": cell });
      const failing = (reason) => both({ verdict: "fail", reason: expect.stringContaining(reason) });

      expect((await run(cwd, [], { CI: "1", VALUE: "1" })).cells).toMatchObject(failing("is missing"));
      expect(existsSync(stored)).toBe(false);
      expect(await run(cwd, [], { ...notInCi, VALUE: "1" })).toMatchObject({ status: 0 });
      expect((await run(cwd, [], { ...notInCi, VALUE: "2" })).cells).toMatchObject(failing("mismatched"));

      const ofAnotherVersion = 'exports[`snapshot a [1.6] 1`] = `"kept"`;\n';
      writeFileSync(stored, ofAnotherVersion, { flag: "a" });
      expect(await run(cwd, ["--update"], { VALUE: "2" })).toMatchObject({ status: 0 });
      expect(readFileSync(stored, "utf8")).toContain(ofAnotherVersion);
      expect(readFileSync(stored, "utf8")).toContain('exports[`snapshot b [any] 1`] = `"b2"`;');
      expect(readFileSync(join(cwd, "own.scenario.ts"), "utf8")).toContain('toMatchInlineSnapshot(`"2"`)');
      const repeat = run === pullrigRun ? ["--repeat", "2"] : [];
      expect(await run(cwd, repeat, { CI: "1", VALUE: "2" })).toMatchObject({ status: 0 });
    });

    test("scenario.only skips the file's others, and is refused in CI", async (context) => {
      const cwd = folderWith(context, focused);
      const cells = { other: { verdict: "skipped" }, focus: { verdict: "pass" } };
      expect(await run(cwd, [], notInCi)).toMatchObject({ status: 0, cells });
      const inCi = await run(cwd, [], { CI: "1" });
      expect(inCi.status).toBe(run === pullrigRun ? 2 : 1);
      expect(inCi.stderr + inCi.cells.focus?.reason).toContain(".only");
    });
  });
}
