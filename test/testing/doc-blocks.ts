import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { packagePath } from "../../harness/paths.js";

export const pages = globSync(["README.md", "docs/*.md"], { cwd: packagePath() });
export const read = (path) => readFileSync(packagePath(path), "utf8");

/** Every code block, with the comment that stands before it and the text block, if any, that follows at once. */
export const blocks = pages.flatMap((page) => {
  const pattern = /(?:<!-- (.+) -->\s+)?^```(\w*)\n([^]*?)^```\n(?=(?:\n```text\n([^]*?)^```)?)/gm;
  return [...read(page).matchAll(pattern)].map(([, mark = "", language, code, output = ""]) => {
    return { page, mark, language, code, output };
  });
});
