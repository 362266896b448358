import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import type { Catalogue } from "../../harness/evidence/catalogue.js";
import { cataloguePage } from "./page.js";

export interface GeneratedFile {
  /** From the package's root. */
  path: string;
  text: string;
}

export function catalogueFiles(catalogue: Catalogue): GeneratedFile[] {
  return [
    { path: "docs/catalogue.md", text: cataloguePage(catalogue) },
    { path: "scenarios/field/catalogue.json", text: `${JSON.stringify(catalogue, null, 2)}\n` },
  ];
}

/** A diff for each file whose saved text is not the generated one. */
export function staleDiffs(root: string, files: readonly GeneratedFile[]): string[] {
  return files.flatMap(({ path, text }) => {
    const saved = existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8").replaceAll("\r\n", "\n") : "";
    return saved === text ? [] : createTwoFilesPatch(path, path, saved, text, "saved", "this run", { context: 1 });
  });
}
