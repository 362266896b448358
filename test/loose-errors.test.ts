import { execFile } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packagePath } from "../harness/support/paths.js";
import { project, pullrig, resultsIn, scenarioFile } from "./testing/cli.js";

const careless = scenarioFile(`
  const once = { containerd: "any" };
  const never = new Promise(() => {});
  scenario("forgets to await", once, async ({ lab }) => {
    const image = await lab.publish("quay.io/acme/app:1");
    const node = await lab.node();
    node.pull(image).then((pull) => expect(pull).toSucceed());
  });
  scenario("rejects at its end", once, () => void Promise.reject(new Error("rejected")));
  scenario("throws in a timer", once, () => (setTimeout(() => { throw new Error("thrown"); }), never));
  scenario("catches its own background call", once, async ({ lab }) => {
    (await lab.node()).run("sleep 200").catch(() => {});
  });`);

// With one cell open at a time, the first has its verdict when the second has booted a node.
const late = scenarioFile(`
  let release;
  const released = new Promise((resolve) => (release = resolve));
  scenario("fails late", { containerd: "any" }, () => void released.then(() => expect("late").toBe("in time")));
  scenario("bystander", { containerd: "any" }, async ({ lab }) => release(await lab.node()));`);

const reportsIn = (cwd, out) =>
  ["junit.xml", "summary.md", "report.html"].map((name) => readFileSync(join(cwd, out, name), "utf8"));

describe.concurrent("an error that nothing awaits", () => {
  test("fails its own scenario, in every file and in a merge", async (context) => {
    const cwd = project(context, { "own.scenario.ts": careless });
    const { status, output } = await pullrig(["run", ".", "--out", "run"], { cwd });

    expect(status, output).toBe(1);
    expect(resultsIn(cwd, "run").errors).toBeUndefined();
    expect(resultsIn(cwd, "run").cells).toMatchObject([
      { verdict: "fail", reason: expect.stringMatching(/\(pull quay.io\/acme\/app:1\).*`await` missing/) },
      { verdict: "fail", reason: expect.stringContaining("Line 10: rejected") },
      { verdict: "fail", reason: expect.stringContaining("Line 11: thrown") },
      { verdict: "pass" },
    ]);
    for (const report of reportsIn(cwd, "run")) expect(report).toMatch(/1 passed, 3 failed|failures="3"/);
    expect((await pullrig(["merge", "run"], { cwd })).status).toBe(1);
  });

  test("overturns a pass that was already given", async (context) => {
    const cwd = project(context, { "own.scenario.ts": late });
    const env = { PULLRIG_CACHE: project(context) };
    const { status, output } = await pullrig(["run", ".", "--concurrency", "1"], { cwd, env });
    expect([status, output]).toEqual([1, expect.stringContaining("After its end: ✗ FAIL fails late")]);
    expect(resultsIn(cwd).cells.map(({ verdict }) => verdict)).toEqual(["fail", "pass"]);
  });

  test("outside every cell is a rig error, in every file and in a merge", async (context) => {
    const cwd = project(context, {
      "own.scenario.ts": scenarioFile(`
        let release;
        Promise.reject(new Error("while loading"));
        const timer = setInterval(() => {
          if (!release) return;
          release(clearInterval(timer));
          throw new Error("while running");
        }, 20);
        scenario("innocent", { containerd: "any" }, () => new Promise((resolve) => (release = resolve)));`),
    });
    for (const args of [
      ["run", "own.scenario.ts"],
      ["merge", "run"],
    ]) {
      const [out] = args;
      expect((await pullrig([...args, "--out", out], { cwd })).status).toBe(3);
      expect(resultsIn(cwd, out).errors.sort()).toEqual(["while loading", "while running"]);
      for (const report of reportsIn(cwd, out)) expect(report).toMatch(/2 errors outside any cell|errors="2"/);
    }
  });

  test("fails its own test under plain vitest", async (context) => {
    const cwd = project(context, {
      "own.scenario.ts": `${careless}
        scenario("fails late", once, () => void afterwards.then(() => expect("late").toBe("in time")));
        import { afterAll } from "vitest";
        const afterwards = new Promise((resolve) => afterAll(() => resolve()));`,
      "vitest.config.mjs": `import { pullrig } from ${JSON.stringify(packagePath("dist/harness/vitest/plugin.js"))};
        export default { cacheDir: "cache", plugins: [pullrig()] };`,
    });
    symlinkSync(packagePath("node_modules"), join(cwd, "node_modules"));
    const args = [packagePath("node_modules/vitest/vitest.mjs"), "run", "--configLoader", "native"];
    const env = { ...process.env, NO_COLOR: "1" };
    const [status, output] = await new Promise<unknown[]>((resolve) =>
      execFile(process.execPath, args, { cwd, env }, (error, stdout, stderr) =>
        resolve([error?.code, stdout + stderr]),
      ),
    );
    expect([status, output]).toEqual([1, expect.stringMatching(/Tests +3 failed \| 2 passed/)]);
    expect(output).toContain("fails late [any] failed after its end");
    expect(output).not.toContain("Unhandled");
  });
});
