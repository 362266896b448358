import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../harness/support/paths.js";
import { project, resultsIn } from "../testing/cli.js";
import { copyCheckout, imageTags, installInEmptyProject, pack, shell, succeed } from "../testing/package.js";

async function freshCheckout(context) {
  const checkout = project(context);
  await copyCheckout(checkout);
  return checkout;
}

/** An install can lack a file, which one version shows as well as four. */
async function expectToRunTheIncidents(context, source) {
  const user = project(context);
  await installInEmptyProject(user, source);

  const installed = join(user, "node_modules/pullrig");
  expect(existsSync(join(installed, "dist/harness/index.d.ts"))).toBe(true);
  expect(await imageTags(installed)).toEqual(await imageTags(packagePath()));
  const run = await shell(user, ["npx", "--no", "pullrig", "run", "incidents", "--containerd", "1.7"]);
  expect(run, run.stdout).toMatchObject({ status: 0, stderr: "" });
  expect(new Set(resultsIn(user).cells.map(({ file }) => file.split("/")[1])).size).toBe(5);
}

test("after npm ci, npx pullrig works in a fresh checkout, and its tarball runs the incidents", async (context) => {
  const checkout = await freshCheckout(context);
  await succeed(checkout, ["npm", "ci", "--prefer-offline", "--no-audit", "--no-fund"]);
  expect(await succeed(checkout, ["npx", "pullrig", "list", "incidents"])).toContain("a-daemon-only.scenario.ts");
  await expectToRunTheIncidents(context, await pack(checkout));
});

test("installed from a git URL, pullrig runs the incidents", async (context) => {
  const checkout = await freshCheckout(context);
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgSign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Test"]]) await succeed(checkout, [...git, ...args]);
  await expectToRunTheIncidents(context, `git+file://${checkout}`);
});
