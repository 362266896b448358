import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { glob } from "tinyglobby";
import { UsageError } from "../errors.js";
import { counted } from "../evidence/counted.js";
import { oneLine } from "../report/log-text.js";
import { mergeResults, type MergeInput } from "../report/merge.js";
import { readResults } from "../report/read-results.js";
import { prepareOutput } from "../report/write-reports.js";
import { conclude } from "./conclude.js";

async function resultFilesIn(path: string): Promise<string[]> {
  if (!existsSync(path) || !statSync(path).isDirectory()) return [path];
  const found = await glob("**/results.json", { cwd: path, dot: true, ignore: ["**/node_modules/**"] });
  if (found.length > 0) return found.map((file) => join(path, file));
  throw new UsageError(`There is no results.json in or under ${path}. Give a folder that \`pullrig run --out\` wrote.`);
}

/** Joins the results at these paths into one report. Returns the exit status. */
export async function mergeRuns(paths: readonly string[], out: string): Promise<number> {
  const target = join(out, "results.json");
  const isTarget = (path: string): boolean => existsSync(target) && realpathSync(path) === realpathSync(target);

  const inputs = new Map<string, MergeInput>();
  for (const files of await Promise.all(paths.map(resultFilesIn))) {
    for (const path of files) {
      const results = await readResults(path);
      // The last merge of a folder, left in that folder, would bring back cells that have since been run again.
      const leftOver = files.length > 1 && results.merge && isTarget(path);
      if (!leftOver) inputs.set(realpathSync(path), { path, results });
    }
  }

  const merged = mergeResults([...inputs.values()]);
  const conflicts = merged.merge?.conflicts ?? [];
  if (conflicts.length > 0 && [...inputs.keys()].some(isTarget)) {
    const refusal = `${target} is an input, and a merge with conflicts would lose part of it. Give --out another folder.`;
    throw new UsageError([refusal, ...conflicts].map(oneLine).join("\n"));
  }
  await prepareOutput(out);
  console.log(`Merging ${counted(inputs.size, "result file")}`);
  return conclude(merged, out);
}
