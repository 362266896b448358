import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { cellId, type CellResult } from "../evidence/results.js";
import { cachePath } from "../paths.js";
import type { PlannedCell } from "../lab/definition.js";

const longWaitSeconds = 10;
const waitsKept = 5000;
/** What a scenario that says it is slow is taken to wait for, until it has run here. */
const usualWaitSeconds = 30;

/** The seconds that cells spent in long steps when they last ran, by cell id. */
function knownWaits(): Record<string, number> {
  try {
    return JSON.parse(readFileSync(cachePath("waits.json"), "utf8")) ?? {};
  } catch {
    return {};
  }
}

export function rememberWaits(cells: readonly CellResult[]): void {
  const waits = cells
    .filter(({ verdict }) => verdict === "pass" || verdict === "fail")
    .map((cell) => [
      cellId(cell),
      cell.steps.reduce((sum, { seconds }) => sum + (seconds >= longWaitSeconds ? seconds : 0), 0),
    ]);
  const newest = Object.entries({ ...knownWaits(), ...Object.fromEntries(waits) }).slice(-waitsKept);
  try {
    mkdirSync(dirname(cachePath("waits.json")), { recursive: true });
    writeFileSync(cachePath("waits.json"), JSON.stringify(Object.fromEntries(newest)));
  } catch {
    // Without it the next run is only a little slower.
  }
}

/** The long waits start first, so that they pass while the other cells use the cores. */
export function longestFirst(cells: readonly PlannedCell[], known = knownWaits()): PlannedCell[] {
  const waitOf = ({ name, definition }: PlannedCell): number =>
    known[cellId(name)] ?? (definition.options.slow ? usualWaitSeconds : 0);
  const waits = new Map(cells.map((cell) => [cell, waitOf(cell)]));
  return cells.toSorted((a, b) => (waits.get(b) ?? 0) - (waits.get(a) ?? 0));
}
