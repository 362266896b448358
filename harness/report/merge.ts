import { cellId, severity, type CellResult, type Results, type RunScope } from "../evidence/results.js";
import { describeDifference } from "./changes.js";
import { compareNames } from "./matrix.js";
import { proxyProgramsOf, nameProxyPrograms } from "./proxy-programs.js";

export interface MergeInput {
  path: string;
  results: Results;
}

function distinctBy<T>(items: T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** Each set of versions, split in its own way, must be whole. */
function missingShards(runs: readonly RunScope[]): string[] {
  const splits = runs.flatMap(({ labels, shard }) =>
    shard ? { labels, versions: labels.toSorted(compareNames).join(","), ...shard } : [],
  );
  return distinctBy(splits, ({ versions, count }) => `${count} ${versions}`).flatMap(({ labels, versions, count }) => {
    const present = splits
      .filter((split) => split.versions === versions && split.count === count)
      .map(({ index }) => index);
    const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !present.includes(index));
    if (missing.length === 0) return [];
    const names = missing.map((index) => `${index}/${count}`).join(", ");
    // Two shards read "supported" differently if a version's support ends between their starts.
    const stray = splits.find(
      (split) =>
        split.count === count && missing.includes(split.index) && split.labels.some((label) => labels.includes(label)),
    );
    const advice = stray
      ? `Shard ${stray.index}/${count} ran on ${stray.versions} instead. Run every shard on the same versions.`
      : "Add the results to the merge.";
    return `Missing shard${missing.length > 1 ? "s" : ""} ${names} of containerd ${versions}. ${advice}`;
  });
}

/** Results of one cell are folded. Where they disagree, the worst stands. */
function joinCells(inputs: readonly MergeInput[]): { cells: CellResult[]; conflicts: string[] } {
  const joined = new Map<string, { cell: CellResult; path: string }>();
  const conflicts: string[] = [];
  for (const { path, results } of inputs) {
    for (const cell of results.cells) {
      const earlier = joined.get(cellId(cell)) ?? { cell, path };
      const difference = describeDifference(earlier.cell, cell);
      if (difference) {
        conflicts.push(
          `Conflict in "${cell.scenario}" [${cell.label}] of ${cell.file}, from ${earlier.path} to ${path}: ${difference}. Merge only one of them.`,
        );
      }
      if (severity[cell.verdict] > severity[earlier.cell.verdict]) joined.set(cellId(cell), { cell, path });
      else joined.set(cellId(cell), difference ? earlier : { ...earlier, cell: { ...cell, ...earlier.cell } });
    }
  }
  return { cells: [...joined.values()].map(({ cell }) => cell), conflicts };
}

/** A column stands for one build, so a label must mean the same in every input. */
function labelConflicts(inputs: readonly MergeInput[]): string[] {
  const uses = inputs.flatMap(({ path, results }) =>
    results.cells.flatMap(({ label, containerd }) => (containerd ? { label, containerd, path } : [])),
  );
  const builds = distinctBy(uses, ({ label, containerd }) => JSON.stringify([label, containerd]));
  return [...new Set(builds.map(({ label }) => label))].flatMap((label) => {
    const meanings = builds
      .filter((build) => build.label === label)
      .map(({ containerd, path }) => `${containerd} in ${path}`);
    return meanings.length > 1
      ? `Conflict in the label ${label}: it is containerd ${meanings.join(" and ")}. Give each build its own label.`
      : [];
  });
}

function engineConflicts(runs: RunScope[]): string[] {
  const programs = proxyProgramsOf({ runs });
  return programs.length > 1
    ? [
        `Conflict in the proxy engine: the runs went through ${nameProxyPrograms(programs)}. Merge each proxy's runs separately, and compare them with --baseline.`,
      ]
    : [];
}

function inOrder(cells: CellResult[]): CellResult[] {
  const rowOf = (cell: CellResult): string => cellId({ ...cell, label: "" });
  const positions = new Map(cells.map((cell) => [rowOf(cell), cell.position ?? 0]));
  const position = (cell: CellResult): number => positions.get(rowOf(cell)) ?? 0;
  return cells.toSorted(
    (a, b) =>
      compareNames(a.file, b.file) ||
      position(a) - position(b) ||
      compareNames(a.scenario, b.scenario) ||
      compareNames(a.label, b.label),
  );
}

const knownFields = new Set<string>([
  "formatVersion",
  "startedAt",
  "seconds",
  "cells",
  "runs",
  "errors",
  "merge",
  "changes",
] satisfies (keyof Results)[]);

function unknownFields(results: Results): object {
  return Object.fromEntries(Object.entries(results).filter(([name]) => !knownFields.has(name)));
}

/** Inputs may give an unknown field different values, so each run keeps its own too. */
function runsOf(results: Results, othersHadBaseline: boolean): RunScope[] {
  const runs = results.runs ?? [{ labels: [...new Set(results.cells.map(({ label }) => label))] }];
  const noBaseline = othersHadBaseline && !results.changes;
  return runs.map((run) => ({ ...unknownFields(results), ...run, ...(noBaseline && { noBaseline }) }));
}

/** Joins runs by file, scenario and label. The order of the inputs does not matter. */
export function mergeResults(unordered: readonly MergeInput[]): Results {
  const inputs = unordered.toSorted((a, b) => compareNames(a.path, b.path));
  const all = inputs.map(({ results }) => results);
  const { cells, conflicts } = joinCells(inputs);
  const hasBaseline = all.some(({ changes }) => changes);
  const runs = distinctBy(
    all.flatMap((results) => runsOf(results, hasBaseline)),
    (run) => JSON.stringify(run),
  );
  const errors = [...new Set(all.flatMap((results) => results.errors ?? []))];
  const inherited = all.flatMap(({ merge }) => merge?.conflicts ?? []);
  return {
    ...all.map(unknownFields).reduce((fields, more) => ({ ...more, ...fields }), {}),
    formatVersion: 1,
    startedAt:
      all
        .map(({ startedAt }) => startedAt)
        .filter(Boolean)
        .sort()[0] ?? "",
    seconds: Math.max(0, ...all.map(({ seconds }) => seconds)),
    runs,
    errors: errors.length > 0 ? errors : undefined,
    merge: {
      missingShards: missingShards(runs),
      conflicts: [...new Set([...inherited, ...engineConflicts(runs), ...labelConflicts(inputs), ...conflicts])],
    },
    changes: hasBaseline
      ? distinctBy(
          all.flatMap(({ changes }) => changes ?? []),
          cellId,
        )
      : undefined,
    cells: inOrder(cells),
  };
}
