import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../harness/paths.js";
import { project, resultsIn } from "../testing/cli.js";
import { copyCheckout, imageTags, installInEmptyProject, shell, succeed } from "../testing/package.js";

const npmCi = ["npm", "ci", "--prefer-offline", "--no-audit", "--no-fund"];

const sources = {
  async "a tarball"(checkout) {
    await succeed(checkout, npmCi);
    const [{ filename }] = JSON.parse(await succeed(checkout, ["npm", "pack", "--json"]));
    return join(checkout, filename);
  },
  async "a git URL"(checkout) {
    const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgSign=false"];
    for (const args of [["init"], ["add", "."], ["commit", "-m", "Test"]]) await succeed(checkout, [...git, ...args]);
    return `git+file://${checkout}`;
  },
};

test.for(Object.keys(sources))("installed from %s, pullrig runs the incidents", async (source, context) => {
  const [checkout, user] = [project(context), project(context)];
  await copyCheckout(checkout);
  await installInEmptyProject(user, await sources[source](checkout));

  const installed = join(user, "node_modules/pullrig");
  expect(existsSync(join(installed, "dist/harness/index.d.ts"))).toBe(true);
  expect(await imageTags(installed)).toEqual(await imageTags(packagePath()));
  const run = await shell(user, ["npx", "--no", "pullrig", "run", "incidents"]);
  expect(run, run.stdout).toMatchObject({ status: 0, stderr: "" });
  expect(new Set(resultsIn(user).cells.map(({ file }) => file.split("/")[1])).size).toBe(5);
});

test("npx pullrig works in a fresh checkout after npm ci", async (context) => {
  const checkout = project(context);
  await copyCheckout(checkout);
  await succeed(checkout, npmCi);
  expect(await succeed(checkout, ["npx", "pullrig", "list", "incidents"])).toContain("a-daemon-only.scenario.ts");
});
