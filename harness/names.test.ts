import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { packagePath } from "./support/paths.js";

test("no two files export a type or a class of the same name", () => {
  const paths = globSync("{harness,proxy}/**/*.ts", { cwd: packagePath(), ignore: ["**/*.test.ts", "**/testing/**"] });
  const filesByName = new Map<string, string[]>();
  for (const path of paths) {
    const source = readFileSync(packagePath(path), "utf8");
    for (const [, name] of source.matchAll(/^export (?:abstract )?(?:interface|type|class) (\w+)/gm))
      filesByName.set(name, [...(filesByName.get(name) ?? []), path]);
  }
  expect(filesByName.get("Lab")).toEqual(["harness/lab/lab.ts"]);
  expect([...filesByName].filter(([, files]) => files.length > 1)).toEqual([]);
});
