import { listed } from "../evidence/listed.js";
import { cellId, type CellName, type Change, type Results, type RunScope } from "../evidence/results.js";

function nameRun({ labels, shard }: RunScope): string {
  return `${shard ? `shard ${shard.index}/${shard.count}` : "the run"} of containerd ${labels.join(",")}`;
}

/** Warns of a merge in which only some of the runs had a baseline. */
export function baselineWarning({ runs = [] }: Results): string | undefined {
  const names = [...new Set(runs.filter(({ noBaseline }) => noBaseline).map(nameRun))];
  if (names.length === 0) return undefined;
  return `There was no baseline for ${listed(names)}, so changes in those cells are not known. Give every run --baseline.`;
}

export function describeNoChanges(warning?: string): string {
  return warning ? "Nothing changed in the runs that had a baseline." : "Nothing changed since the baseline.";
}

/** Gives a function that finds a cell's change, if it has one. */
export function changeFinder(changes: readonly Change[] = []): (cell: CellName) => Change | undefined {
  const byCell = new Map(changes.map((change) => [cellId(change), change]));
  return (cell) => byCell.get(cellId(cell));
}
