import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { anyVersion, type CellResult } from "../evidence/results.js";
import type { ScenarioSummary } from "../lab/definition.js";
import type { RunPlan } from "../vitest/run-messages.js";
import { displayPath } from "../vitest/scenario-files.js";
import { selectScenarios } from "../vitest/selection.js";
import { inShard } from "../vitest/shard.js";

/** The cells of an earlier run that this run's arguments would choose, if they were still there. */
export function cellsInScope(
  cells: readonly CellResult[],
  args: readonly string[],
  plan: RunPlan,
  loaded: readonly ScenarioSummary[],
): CellResult[] {
  const files = new Set(loaded.map(({ path }) => displayPath(path)));
  const folders = args.filter((arg) => !plan.filters.includes(arg)).map((arg) => displayPath(resolve(arg)));
  const wasDeleted = (file: string): boolean =>
    !existsSync(file) &&
    (folders.length === 0 || folders.some((folder) => folder === "" || file.startsWith(`${folder}/`)));
  const labels = [anyVersion, ...plan.columns.map(({ label }) => label)];

  const candidates = cells
    .filter(
      (cell) =>
        labels.includes(cell.label) && inShard(cell, plan.shard) && (files.has(cell.file) || wasDeleted(cell.file)),
    )
    .map((cell) => ({ cell, path: resolve(cell.file), name: cell.scenario, options: {} }));
  // With the loaded scenarios among them, no filter is refused for matching nothing.
  const chosen = new Set(selectScenarios([...loaded, ...candidates], plan));
  return candidates.filter((candidate) => chosen.has(candidate)).map(({ cell }) => cell);
}
