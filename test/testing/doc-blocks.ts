import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { packagePath } from "../../harness/support/paths.js";

export const pages = globSync(["README.md", "docs/**/*.md"], { cwd: packagePath() });
export const read = (path) => readFileSync(packagePath(path), "utf8");

const blockPattern =
  /(?:Save (?:this|it)\s+as\s+`(.+)`:\s+)?(?:<!-- (.+) -->\s+)?^```(\w*)\n([^]*?)^```\n(?:\n```text\n([^]*?)^```)?/gim;

/**
 * Every code block. `file` is where the page says to save it, `mark` is the comment before it, and `output` is the text
 * block that follows at once.
 */
export const blocks = pages.flatMap((page) =>
  [...read(page).matchAll(blockPattern)].map(([, file, mark = "", language, code, output = ""]) => {
    return { page, file, mark, language, code, output };
  }),
);

/** Addresses, patch versions, times and the widths of columns differ from run to run. */
const withoutDetail = (text) =>
  text
    .replace(/\b\d+\.\d+\.\d+\.\d+\b/g, "ADDRESS")
    .replace(/\b[\d.]+ s\b/g, "TIME")
    .replace(/\b(\d\.\d+)\.\d+\b/g, "$1")
    .replace(/ +/g, " ");

/** The parts of a page's output that a command did not print. On the page, "…" stands for text that is left out. */
export function notPrinted(shown, printed) {
  const parts = shown.split(/[\n…]/).map((part) => part.trim());
  return parts.filter((part) => !withoutDetail(printed).includes(withoutDetail(part)));
}
