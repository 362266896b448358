import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../harness/paths.js";
import { project, resultsIn } from "../testing/cli.js";
import {
  copyCheckout,
  imageTags,
  installInEmptyProject,
  oneBuiltInCell,
  ownScenario,
  succeed,
} from "../testing/package.js";

test("installed from a git URL, pullrig has its types and the checkout's images, and runs scenarios", async (context) => {
  const [repository, user] = [project(context), project(context)];
  await copyCheckout(repository);
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgSign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Test"]]) await succeed(repository, [...git, ...args]);

  await installInEmptyProject(user, `git+file://${repository}`);

  const installed = join(user, "node_modules/pullrig");
  expect(existsSync(join(installed, "dist/harness/index.d.ts"))).toBe(true);
  expect(await imageTags(installed)).toEqual(await imageTags(packagePath()));
  writeFileSync(join(user, "own.scenario.ts"), ownScenario);
  await succeed(user, ["npx", "--no", "pullrig", "run", "own.scenario.ts", ...oneBuiltInCell]);
  expect(new Set(resultsIn(user).cells.map(({ verdict }) => verdict))).toEqual(new Set(["pass"]));
});

test("npx pullrig works in a fresh checkout after npm ci", async (context) => {
  const checkout = project(context);
  await copyCheckout(checkout);
  await succeed(checkout, ["npm", "ci", "--prefer-offline", "--no-audit", "--no-fund"]);
  expect(await succeed(checkout, ["npx", "pullrig", "list", "incidents"])).toContain("a-daemon-only.scenario.ts");
});
