import type { CellResult, Results } from "../../evidence/results.js";
import type { ScenarioSummary } from "../../lab/definition.js";
import type { Inputs } from "../../vitest/module-inputs.js";
import { stampOf } from "../../vitest/stamps.js";

/** What came of a scenario file the last time that it ran. */
export interface FileRun {
  /** The run that it was part of, without its cells. */
  run: Omit<Results, "cells">;
  cells: CellResult[];
  scenarios: ScenarioSummary[];
  inputs: Inputs;
  /** Why it could not be loaded. */
  problem?: string;
}

/** The inputs that are no longer as they were. */
export function changedAmong(inputs: Inputs, out: string, stamps = new Map<string, string>()): string[] {
  return [...inputs].flatMap(([path, stamp]) => {
    if (!stamps.has(path)) stamps.set(path, stampOf(path, out));
    return stamps.get(path) === stamp ? [] : path;
  });
}

/** Each file's latest verdicts as one result. Its start is that of the oldest run in it, and its time that of them all. */
export function joinRuns(fileRuns: readonly FileRun[]): Results {
  const runs = [...new Set(fileRuns.map(({ run }) => run))];
  const problems = fileRuns.flatMap(({ problem }) => problem ?? []);
  const errors = [...new Set([...problems, ...runs.flatMap((run) => run.errors ?? [])])];
  return {
    formatVersion: 1,
    startedAt: runs.map(({ startedAt }) => startedAt).sort()[0] ?? new Date().toISOString(),
    seconds: runs.reduce((sum, { seconds }) => sum + seconds, 0),
    runs: runs.find((run) => run.runs)?.runs,
    errors: errors.length > 0 ? errors : undefined,
    cells: fileRuns.flatMap(({ cells }) => cells),
  };
}
