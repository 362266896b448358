// Tells a log from a node's files among the paths of a command line.
import { stat } from "node:fs/promises";
import { UsageError } from "../../support/errors.js";
import { inputFile } from "./forms/form.js";
import { asPaste } from "./forms/paste.js";
import { findComplaints, findFailures, findGap, readLog } from "./log/index.js";

export interface SortedPaths {
  nodePaths: string[];
  log?: { path: string; text: string };
}

/** Undefined for a folder, an archive of several files, or anything else that only the reader of a node can judge. */
async function textAt(path: string): Promise<string | undefined> {
  return readLog(path).catch((error: unknown) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });
}

const tellsOfFailure = (text: string): boolean =>
  findFailures(text).length > 0 || findComplaints(text).length > 0 || findGap(text, []) !== undefined;

/** A pipe can be read only once, and is taken for a log. A paste with both files and an error is on both sides. */
export async function sortPaths(paths: readonly string[]): Promise<SortedPaths> {
  const sorted: SortedPaths = { nodePaths: [] };
  for (const path of new Set(paths)) {
    const status = await stat(path).catch(() => undefined);
    const isStream = path === "-" || (status !== undefined && !status.isFile() && !status.isDirectory());
    const text = isStream ? await readLog(path) : await textAt(path);
    if (text === undefined || !(isStream || tellsOfFailure(text))) {
      sorted.nodePaths.push(path);
      continue;
    }
    if (sorted.log)
      throw new UsageError(`Both ${sorted.log.path} and ${path} are logs. Give one at a time, or join them with cat.`);
    sorted.log = { path, text };
    if (!isStream && asPaste(inputFile(path, path, Buffer.from(text)))?.namesNodeFile) sorted.nodePaths.push(path);
  }
  return sorted;
}
