import { existsSync, statSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";

const drawnFiles = ["junit.xml", "summary.md", "report.html"];

/** Where a results.json waits while a later run into its folder has not ended. */
export function setAsidePath(resultsFile: string): string {
  return `${resultsFile}.previous`;
}

/** The results file that a path stands for: itself, or the one in it. */
export function resultsFileAt(path: string): string {
  return existsSync(path) && statSync(path).isDirectory() ? join(path, "results.json") : path;
}

/** Whether the last run that was to write this file broke off. */
export function isSetAside(resultsFile: string): boolean {
  return !existsSync(resultsFile) && existsSync(setAsidePath(resultsFile));
}

/** `pullrig merge` can draw them again from results.json. */
export async function removeDrawnFiles(folder: string): Promise<void> {
  await Promise.allSettled(drawnFiles.map((name) => rm(join(folder, name))));
}

/** A run that breaks off must leave no earlier results as its own. results.json may be a baseline, so it is only moved. */
export async function setAsideResults(folder: string): Promise<void> {
  const file = join(folder, "results.json");
  // What cannot be removed cannot be replaced either, and that error names the file.
  await Promise.allSettled([
    existsSync(file) && statSync(file).isFile() && rename(file, setAsidePath(file)),
    removeDrawnFiles(folder),
  ]);
}
