import { existsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import MarkdownIt from "markdown-it";
import { afterAll, expect, test } from "vitest";
import { acquireEngine } from "../harness/engine/connect.js";
import { failureKinds } from "../harness/evidence/failure-kinds.js";
import { packagePath } from "../harness/support/paths.js";
import { project, pullrig } from "./testing/cli.js";
import { blocks, notPrinted, pages, read } from "./testing/doc-blocks.js";
import { shell, succeed } from "./testing/package.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

const unindented = (text) => text.replace(/^ +/gm, "").trim();

// tutorial.test.ts runs the files that the tutorial says to save.
test.for(blocks.filter(({ language, mark, file }) => (language === "ts" && !file) || mark.startsWith("from: ")))(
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
    for (const { output } of toRun.filter((block) => block.code === code)) {
      context.expect(notPrinted(output, run.stdout), run.stdout).toEqual([]);
    }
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
    for (const option of options) expect(output, name).toMatch(new RegExp(`^  (-\\w, )?${option} `, "m"));
  }
});

test("the example of results.json is valid", () => {
  const { code } = blocks.find(({ page, language }) => page === "docs/reference/reports.md" && language === "json");
  expect(new Ajv().validate(JSON.parse(read("schemas/results.schema.json")), JSON.parse(code))).toBe(true);
});

test("the table of failure kinds has every kind, and no other", () => {
  const [, table] = read("docs/reference/scenarios.md").split("## Failure kinds");
  expect(new Set(table.match(/(?<=`)[a-z-]+(?=`)/g))).toEqual(new Set(failureKinds));
});

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  const tokens = new MarkdownIt().parse(read(page), {});
  const headings = tokens.filter((_, index) => tokens[index - 1]?.type === "heading_open");
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function exists(target) {
  const [path, anchor] = target.split("#");
  return existsSync(packagePath(path)) && (anchor === undefined || anchorsOf(path).includes(anchor));
}

function linksIn(page) {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)]+)/g)].map(([, link]) => link);
  return links.map((link) => (link.startsWith("#") ? page + link : join(dirname(page), link)));
}

test.for(pages)("every link in %s leads to a file, and to a heading if it names one", (page) => {
  expect(linksIn(page).filter((target) => !exists(target))).toEqual([]);
});

test("the README links to every page", () => {
  expect(["README.md", ...linksIn("README.md")]).toEqual(expect.arrayContaining(pages));
});

test("every source path that a page names exists", () => {
  const paths = pages.flatMap(
    (page) => read(page).match(/(?<=`)(harness|proxy|images|test|scripts)\/[\w./-]+(?=`)/g) ?? [],
  );
  expect(paths.length).toBeGreaterThan(10);
  expect(paths.filter((path) => !exists(path))).toEqual([]);
});

test("every page that the code, its messages and the workflows mention exists", async () => {
  const search = ["git", "grep", "-IohP", String.raw`(?<![\w/])docs/[\w/-]+\.md(#[\w-]+)?`, "--", ":!test/release"];
  const mentions = (await succeed(packagePath(), search)).trim().split("\n");
  expect(mentions.filter((mention) => !exists(mention))).toEqual([]);
});
