import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { cellId, type CellResult } from "../evidence/results.js";
import { cachePath } from "../support/paths.js";
import { runOnceColumn } from "../lab/columns.js";
import type { PlannedCell } from "../lab/definition.js";

const longWaitSeconds = 10;
const waitsKept = 5000;
/** What a scenario that says it is slow is taken to wait for, until it has run here. */
export const usualWaitSeconds = 30;

/** The seconds that cells spent in long steps when they last ran, by cell id. */
export function knownWaits(): Record<string, number> {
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

/**
 * The long waits start early, so that they pass while the other cells use the cores. Ahead of them goes one quick cell,
 * for an early verdict. Its images are built first, so it is on the default node if the run has that: the gateway and the
 * registry are built on the same base.
 */
export function startingOrder(cells: readonly PlannedCell[], known = knownWaits()): PlannedCell[] {
  const waitOf = ({ name, definition }: PlannedCell): number =>
    known[cellId(name)] ?? (definition.options.slow ? usualWaitSeconds : 0);
  const onDefaultNode = cells.filter(({ column }) => isDeepStrictEqual(column.image, runOnceColumn.image));
  const candidates = onDefaultNode.length > 0 ? onDefaultNode : cells;
  // A scenario that names its versions may be skipped, and one that runs once often asks for a further image.
  const opener =
    candidates.find((cell) => waitOf(cell) === 0 && cell.definition.options.containerd === undefined) ??
    candidates.find((cell) => waitOf(cell) === 0) ??
    candidates[0];
  const others = cells.filter((cell) => cell !== opener).sort((a, b) => waitOf(b) - waitOf(a));
  return opener ? [opener, ...others] : [];
}
