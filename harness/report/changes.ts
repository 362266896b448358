import { summarizeOutcome } from "../evidence/outcome-words.js";
import { cellId, type CellName, type CellResult, type Change, type Step } from "../evidence/results.js";
import { isJudged } from "./matrix.js";
import { describePrograms } from "./programs.js";

function outcomeOf(step: Step | undefined): string {
  return step ? `${step.action} (${summarizeOutcome(step)})` : "not taken";
}

/** The first step at which two cells part ways, with what it came to in each. */
export function firstDifference(one: CellResult, other: CellResult): { step: number; outcomes: string[] } | undefined {
  if (!isJudged(one) || !isJudged(other)) return undefined;
  for (let step = 0; step < Math.max(one.steps.length, other.steps.length); step++) {
    const outcomes = [outcomeOf(one.steps[step]), outcomeOf(other.steps[step])];
    if (outcomes[0] !== outcomes[1]) return { step, outcomes };
  }
  return undefined;
}

/** How two results of a cell differ in verdict, failure kinds or routes. Empty if they do not. */
export function describeDifference(before: CellResult, after: CellResult): string {
  const verdict = before.verdict !== after.verdict && `${before.verdict} → ${after.verdict}`;
  const first = firstDifference(before, after);
  return [verdict, first && `step ${first.step + 1}: ${first.outcomes.join(" → ")}`].filter(Boolean).join("; ");
}

function changeOf({ file, scenario, label }: CellName, change: Change["change"], description: string): Change {
  return { file, scenario, label, change, description };
}

function upgrade(before: string | null, after: string | null, name = ""): string {
  return before && after && before !== after ? ` (${name}${before} → ${after})` : "";
}

/** `baseline` holds only cells that the run would have had, so any that it lacks is gone. */
export function changesSince(baseline: readonly CellResult[], cells: readonly CellResult[]): Change[] {
  const earlier = new Map(baseline.map((cell) => [cellId(cell), cell]));
  const present = new Set(cells.map(cellId));
  const changed = cells.flatMap((cell) => {
    const before = earlier.get(cellId(cell));
    if (!before) return changeOf(cell, "new", `new, ${cell.verdict}`);
    const difference = describeDifference(before, cell);
    if (!difference) return [];
    const versions =
      upgrade(before.containerd, cell.containerd, "containerd ") +
      upgrade(describePrograms([before]), describePrograms([cell]));
    return changeOf(cell, before.verdict === cell.verdict ? "behaviour" : "verdict", difference + versions);
  });
  const gone = baseline.filter((cell) => !present.has(cellId(cell)));
  return [...changed, ...gone.map((cell) => changeOf(cell, "gone", `gone, was ${cell.verdict}`))];
}
