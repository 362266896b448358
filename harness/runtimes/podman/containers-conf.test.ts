import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { packagePath } from "../../support/paths.js";
import { configPath, configWithVariables } from "./containers-conf.js";

test("adds podman's own variables to the node's file, and changes nothing else", () => {
  const own = parse(readFileSync(packagePath("images/node/rootfs", configPath), "utf8"));
  const written = configWithVariables({ HTTPS_PROXY: "http://a%40b:c@proxy:1", NO_PROXY: '"a\\b"\n' });
  const env = ["HTTPS_PROXY=http://a%40b:c@proxy:1", 'NO_PROXY="a\\b"\n'];
  expect(parse(written)).toEqual({ ...own, engine: { ...own.engine, env } });
});
