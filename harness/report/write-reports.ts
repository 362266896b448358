import { access, constants, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UsageError } from "../errors.js";
import type { Results } from "../evidence/results.js";
import { renderJunit } from "./junit.js";
import { renderSummary } from "./summary.js";

/** Called before a run, so that no results are lost to a bad folder. */
export async function prepareOutput(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new UsageError(`Results cannot be written to ${folder} (${messageOf(error)}). Give --out another folder.`);
  }
}

/** The old file may be a baseline or a merge's input, so it stays until the new one is whole. */
export async function replaceFile(path: string, text: string | Buffer): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    await writeFile(draft, text);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw new UsageError(`${path} cannot be written (${messageOf(error)}). Give --out another folder.`);
  }
}

/** results.json comes first, since `pullrig merge` can draw the others from it. */
export async function writeReports(folder: string, results: Results): Promise<void> {
  await replaceFile(join(folder, "results.json"), `${JSON.stringify(results, null, 2)}\n`);
  await replaceFile(join(folder, "junit.xml"), renderJunit(results));
  await replaceFile(join(folder, "summary.md"), renderSummary(results));
  const { renderHtml } = await import("./html/index.js");
  await replaceFile(join(folder, "report.html"), renderHtml(results));
}
