import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../../harness/support/paths.js";
import { resultsIn } from "./cli.js";
import { sharedRig } from "./lab.js";
import { checkTypes, installWithNode, packCheckout, shell, usingNode } from "./package.js";
import { scenarioApiWorksIn } from "./scenario-api.js";

const warning = /\(node:\d+\)|(Deprecation|Experimental)Warning|npm warn/;

/**
 * Defines the tests that run the worked examples from the packed package, on the Node that `findNode` gives. `peers`
 * has the major versions of the packages that the project installs beside it.
 */
export function examplesPassOn(findNode, peers) {
  const user = mkdtempSync(join(tmpdir(), "pullrig-test-"));
  const { rig } = sharedRig();
  let node;

  beforeAll(async () => {
    node = await findNode();
    const { dependencies } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
    const others = Object.entries({ ...peers, undici: dependencies.undici }).map((pair) => pair.join("@"));
    await installWithNode(node, user, [await packCheckout(), ...others]);
    cpSync(join(user, "node_modules/pullrig/examples"), join(user, "examples"), { recursive: true });
  });
  afterAll(() => rmSync(user, { recursive: true, force: true }));

  async function runWithoutWarning(command, variables = {}) {
    const { status, stdout, stderr } = await shell(user, command, { ...usingNode(node), ...variables });
    expect(status, stdout + stderr).toBe(0);
    expect(stdout + stderr).not.toMatch(warning);
    return stdout;
  }

  test.concurrent.for(["ansible", "cloud-init"])("the %s example and its broken twin pass", async (name) => {
    const pullrig = [node, "node_modules/.bin/pullrig"];
    await runWithoutWarning([...pullrig, "run", `./examples/${name}`, "--containerd", "1.7", "--out", name]);
    const verdicts = resultsIn(user, name).cells.map(({ verdict }) => verdict);
    expect(verdicts.length).toBeGreaterThanOrEqual(2);
    expect(new Set(verdicts)).toEqual(new Set(["pass"]));
  });

  test.concurrent("the fetch-through-proxy example and its broken twin pass under node:test", async () => {
    const files = globSync("examples/fetch-through-proxy/*.test.mjs", { cwd: user });
    expect(files).not.toEqual([]);
    // The gateway's image has Node in it, and needs no registry.
    const { tag } = await rig.image({ kind: "gateway" });
    const report = await runWithoutWarning([node, "--test", "--test-reporter=tap", ...files], { NODE_IMAGE: tag });
    expect(Number(/^# pass (\d+)/m.exec(report)[1])).toBeGreaterThanOrEqual(2);
  });

  test("the examples' types are sound", async () => {
    const files = globSync("examples/**/*.ts", { cwd: user });
    expect(await checkTypes(user, files)).toMatchObject({ status: 0, stdout: "" });
  });

  scenarioApiWorksIn(user, () => node);
}
