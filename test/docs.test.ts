import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { packagePath } from "../harness/paths.js";

const pages = globSync(["README.md", "docs/*.md"], { cwd: packagePath() });
const read = (path) => readFileSync(packagePath(path), "utf8");

const examples = pages.flatMap((page) =>
  [...read(page).matchAll(/<!-- from: (\S+) -->\s+```\w*\n([^]*?)```/g)].map(([, source, code]) => ({
    page,
    source,
    code,
  })),
);

test.for(examples)("$page shows the code of $source, which CI runs", ({ source, code }) => {
  expect(read(source)).toContain(code);
});

test.for(pages)("every link in %s leads to a file", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
    join(dirname(page), target),
  );
  expect(targets.filter((target) => !existsSync(packagePath(target)))).toEqual([]);
});
