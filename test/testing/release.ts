import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { packagePath } from "../../harness/support/paths.js";
import { project, pullrig, resultsIn } from "./cli.js";

export const stored = (name) => packagePath("test/release", name);

/** scenarios.tar.gz is `git archive ee758a6 scenarios docs/examples`, since a shallow clone has no such commit. */
export async function runReleasedScenarios(context, versions) {
  const cwd = project(context);
  execFileSync("tar", ["-xzf", stored("scenarios.tar.gz")], { cwd });
  // This is the changelog's upgrade step. With the charm's config.toml, these get the pause image but start no sandbox.
  for (const name of ["a-sandbox-image", "e-fixes"]) {
    const path = join(cwd, `scenarios/incidents/oversized-no-proxy/${name}.scenario.ts`);
    writeFileSync(
      path,
      readFileSync(path, "utf8").replace("sandbox()).toSucceed", "sandbox({ imageOnly: true })).toSucceed"),
    );
  }

  const { status, output } = await pullrig(["run", "./scenarios", "./docs/examples", "--containerd", versions], {
    cwd,
  });

  expect(status, output).toBe(0);
  const passed = resultsIn(cwd).cells.filter(({ verdict }) => verdict === "pass");
  expect(passed.every(({ file }) => /^(scenarios|docs)\//.test(file))).toBe(true);
  expect(passed.length).toBeGreaterThan(70 * versions.split(",").length);
}
