// Follows docs/tutorial.md as a reader would: every command and every file comes from the page.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { acquireEngine } from "../harness/engine/connect.js";
import { packagePath } from "../harness/support/paths.js";
import { project } from "./testing/cli.js";
import { blocks, notPrinted } from "./testing/doc-blocks.js";
import { copyCheckout, shell, succeed } from "./testing/package.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

const steps = blocks.filter(({ page }) => page === "docs/tutorial.md");
const quickNpm = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };

/** Runs a block's commands, and gives the folder that they leave the reader in. */
async function type({ code, mark, output }, cwd, scratch) {
  const lastFolder = join(scratch, "last-folder");
  const script = `trap 'printf %s "$PWD" >"$0"' EXIT\n${code}`;
  const { status, stdout, stderr } = await shell(cwd, ["sh", "-ec", script, lastFolder], quickNpm);

  expect(status, code + stdout + stderr).toBe(mark === "fails" ? 1 : 0);
  expect(notPrinted(output, stdout), code + stdout).toEqual([]);
  return readFileSync(lastFolder, "utf8");
}

/** Runs the commands of the workflow's first job, for the first version in its matrix, and gives the job's summary. */
async function runWorkflow({ code }, cwd) {
  const [job] = Object.values(parse(code).jobs);
  const [version] = job.strategy.matrix.containerd;
  const env = { ...quickNpm, GITHUB_STEP_SUMMARY: join(cwd, "job-summary.md") };
  for (const { run } of job.steps.filter(({ run }) => run)) {
    await succeed(cwd, ["sh", "-ec", run.replaceAll("${{ matrix.containerd }}", version)], env);
  }
  return readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
}

test("the tutorial works as written, from an empty project to its CI job", { timeout: 1_200_000 }, async (context) => {
  const scratch = project(context);
  await copyCheckout(join(scratch, "pullrig"));
  // In place of the reader's `npm ci` in the checkout.
  symlinkSync(packagePath("node_modules"), join(scratch, "pullrig/node_modules"));

  let cwd = scratch;
  for (const step of steps) {
    if (step.file) {
      mkdirSync(dirname(join(cwd, step.file)), { recursive: true });
      writeFileSync(join(cwd, step.file), step.code);
    } else {
      expect(step.language, `a block that is neither saved nor run:\n${step.code}`).toBe("sh");
      cwd = await type(step, cwd, scratch);
    }
  }
  const workflow = steps.find(({ file }) => file?.startsWith(".github/workflows/"));

  expect(await runWorkflow(workflow, cwd)).toContain("2 passed");
});
