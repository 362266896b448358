import { existsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import { afterAll, expect, test } from "vitest";
import { acquireEngine } from "../harness/engine/connect.js";
import { packagePath } from "../harness/paths.js";
import { project, pullrig } from "./testing/cli.js";
import { blocks, pages, read } from "./testing/doc-blocks.js";
import { shell } from "./testing/package.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

const unindented = (text) => text.replace(/^ +/gm, "").trim();
const withoutDetail = (text) => text.replace(/\b\d+\.\d+\.\d+\.\d+\b/g, "ADDRESS").replace(/\b(\d\.\d+)\.\d+\b/g, "$1");

test.for(blocks.filter(({ language, mark }) => language === "ts" || mark.startsWith("from: ")))(
  "$page shows code that CI runs ($mark)",
  ({ mark, code }) => {
    expect(mark).toMatch(/^from: /);
    expect(unindented(read(mark.slice("from: ".length)))).toContain(unindented(code));
  },
);

const toRun = blocks.filter(({ mark }) => mark === "run");

test.concurrent.for([...new Set(toRun.map(({ code }) => code))])(
  "%s prints what the docs show",
  async (code, context) => {
    const cwd = project(context);
    symlinkSync(packagePath("docs"), join(cwd, "docs"));
    const script = code.replaceAll("npx pullrig", '"$0" "$1"');
    const run = await shell(cwd, ["sh", "-ec", script, process.execPath, packagePath("bin/pullrig.js")]);

    context.expect(run.status, run.stdout + run.stderr).toBe(code.includes("pullrig repro") ? 1 : 0);
    const shown = toRun.filter((block) => block.code === code).flatMap(({ output }) => output.split(/[\n…]/));
    for (const part of shown) context.expect(withoutDetail(run.stdout)).toContain(withoutDetail(part.trim()));
  },
);

// These need a user's own files, or would repeat the whole suite.
test("every other command in the docs exists, with the options that it is given", async () => {
  const text = blocks.filter(({ language }) => language === "sh").map(({ code }) => code.replace(/ +#.*/g, ""));
  const commands = [...text.join("").matchAll(/(?:^|npx )pullrig ((?:images )?[a-z]+)(.*)/gm)];
  expect(commands.length).toBeGreaterThan(20);
  for (const name of new Set(commands.map(([, name]) => name))) {
    const { output } = await pullrig([...name.split(" "), "--help"], {});
    expect(output).toContain(`Usage: pullrig ${name}`);
    const options = commands
      .filter((command) => command[1] === name)
      .flatMap(([, , rest]) => rest.match(/--[a-z-]+/g) ?? []);
    for (const option of options) expect(output, name).toContain(`  ${option} `);
  }
});

test("the example of results.json is valid", () => {
  const { code } = blocks.find(({ page, language }) => page === "docs/results.md" && language === "json");
  expect(new Ajv().validate(JSON.parse(read("schemas/results.schema.json")), JSON.parse(code))).toBe(true);
});

test.for(pages)("every link in %s leads to a file", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
    join(dirname(page), target),
  );
  expect(targets.filter((target) => !existsSync(packagePath(target)))).toEqual([]);
});
