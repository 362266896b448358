import { expect, test } from "vitest";
import { project } from "../testing/cli.js";
import { pullsDirectly, startOnOneVersion } from "../testing/dialling.js";
import { needs, skipWithout } from "../testing/host-needs.js";

test("two runs at once with no engine and no images pass, and share the builds", async (context) => {
  skipWithout(context, needs.ownEngine, needs.noDefaultEngine);
  const env = { PULLRIG_ENGINE_DIR: project(context), PULLRIG_CACHE: project(context), DOCKER_HOST: "" };
  const runs = await Promise.all([1, 2].map(() => startOnOneVersion(context, pullsDirectly, env).run.ended));

  const output = runs.map((run) => run.output).join("");
  expect(
    runs.map(({ status }) => status),
    output,
  ).toEqual([0, 0]);
  expect(output.match(/^base \w+: bootstrapping from Debian's packages$/gm)).toHaveLength(1);
  expect(output).toContain("waiting for another pullrig");
});
