// Tells a log from a node's files among the paths of a command line.
import { stat } from "node:fs/promises";
import { UsageError } from "../../support/errors.js";
import { inputFile } from "./forms/form.js";
import { asPaste } from "./forms/paste.js";
import { findComplaints, findFailures, findGap, readLog, type LoggedFailure } from "./log/index.js";

export interface SortedPaths {
  nodePaths: string[];
  log?: { path: string; text: string; failures: LoggedFailure[] };
}

/** Undefined for a folder, an archive of several files, or anything else that only the reader of a node can judge. */
async function textAt(path: string): Promise<string | undefined> {
  return readLog(path).catch((error: unknown) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });
}

const tellsOfTrouble = (text: string): boolean => findComplaints(text).length > 0 || findGap(text, []) !== undefined;

const timeStamp = /^(\w{3} [ \d]\d |\d{4}-\d\d-\d\d[T ]|time="\d{4}-\d\d-\d\dT|[IWEF]\d{4} )\d\d:\d\d:\d\d/;
const longestRun = 100;

/** No file is shown in the midst of a log's entries, and searching them for one takes longer than explaining them. */
function showsNodeFile(path: string, text: string): boolean {
  let run = 0;
  const lines = text.split("\n").filter((line) => (run = timeStamp.test(line) ? run + 1 : 0) <= longestRun);
  return asPaste(inputFile(path, path, Buffer.from(lines.join("\n"))))?.namesNodeFile ?? false;
}

/** A pipe can be read only once, and is taken for a log. A paste with both files and an error is on both sides. */
export async function sortPaths(paths: readonly string[]): Promise<SortedPaths> {
  const sorted: SortedPaths = { nodePaths: [] };
  for (const path of new Set(paths)) {
    const status = await stat(path).catch(() => undefined);
    const isStream = path === "-" || (status !== undefined && !status.isFile() && !status.isDirectory());
    const text = isStream ? await readLog(path) : await textAt(path);
    const failures = findFailures(text ?? "");
    if (text === undefined || !(isStream || failures.length > 0 || tellsOfTrouble(text))) {
      sorted.nodePaths.push(path);
      continue;
    }
    if (sorted.log)
      throw new UsageError(`Both ${sorted.log.path} and ${path} are logs. Give one at a time, or join them with cat.`);
    sorted.log = { path, text, failures };
    if (!isStream && showsNodeFile(path, text)) sorted.nodePaths.push(path);
  }
  return sorted;
}
