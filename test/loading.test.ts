// What each entry loads. Loading is most of the time of a short command.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../harness/support/paths.js";
import { project } from "./testing/cli.js";
import { shell } from "./testing/package.js";

// The hook sees what is imported, and the cache holds what is required.
const moduleLog = {
  "register.mjs": `import { appendFileSync } from "node:fs";
    import { createRequire, register } from "node:module";
    register("./hooks.mjs", import.meta.url);
    const { cache } = createRequire(import.meta.url);
    process.on("exit", () => appendFileSync("loaded", Object.keys(cache).join("\\n")));`,
  "hooks.mjs": `import { appendFileSync } from "node:fs";
    export function load(url, context, next) {
      appendFileSync("loaded", url + "\\n");
      return next(url, context);
    }`,
};

const command = (...args) => [packagePath("bin/pullrig.js"), ...args];
const importing = (path) => ["-e", `import(${JSON.stringify(packagePath("dist", path))})`];
const { dependencies, peerDependencies } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
const small = ["@exodus/bytes", "birpc", "commander", "fastest-levenshtein", "ipaddr.js", "p-limit", "picocolors"];
const large = Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !small.includes(name));
const forAnArchive = ["diff", "semver", "tar-stream", "toml-eslint-parser", "zod"];

test.for([
  ["--help", command("--help"), []],
  ["list", command("list", "incidents"), ["tinyglobby"]],
  ["explain of a log", command("explain", packagePath("harness/diagnosis/read/log/testing/node.log")), []],
  ["explain of an archive", command("explain", packagePath("test/release/probe-containerd.tar.gz")), forAnArchive],
  ["pullrig/lab", importing("harness/lab/index.js"), []],
  ["pullrig/proxy", importing("proxy/index.js"), []],
  ["what runs the cells", importing("harness/lab/cell-runner.js"), []],
  ["what writes the reports", importing("harness/cli/conclude.js"), []],
])("%s loads no large library that it does not use", async ([, args, used], context) => {
  const cwd = project(context, moduleLog);
  // The first `list` compiles the scenarios.
  if (args.includes("list")) await shell(cwd, [process.execPath, ...args]);
  const { status } = await shell(cwd, [process.execPath, "--import", "./register.mjs", ...args]);

  const loaded = readFileSync(join(cwd, "loaded"), "utf8");
  expect(status).toBe(0);
  expect(loaded).toContain("/node_modules/fastest-levenshtein/");
  expect(large.filter((name) => loaded.includes(`/node_modules/${name}/`))).toEqual(used);
  if (args[0] !== "-e") expect(loaded).not.toMatch(/\/dist\/harness\/(engine|lab|node|host)\//);
});

test("the licence notice names each library in the containers' bundles, and none that the user installs", () => {
  const bundled = ["gateway", "registry"].flatMap((name) =>
    readFileSync(packagePath(`dist/bundles/${name}.cjs`), "utf8").match(
      /(?<=^\/\/ .*node_modules\/)(@[^/]+\/)?[^/]+(?!.*node_modules)(?=\/)/gm,
    ),
  );
  const named = readFileSync(packagePath("dist/LICENSES.txt"), "utf8").match(/^\S+(?= \d+\.\d+\.\d+ \(.+\)$)/gm);
  expect(named).toEqual(expect.arrayContaining([...new Set(bundled)]));
  expect(named).not.toContain("dockerode");
});
