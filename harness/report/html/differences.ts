import { summarizeOutcome } from "../../evidence/outcome-words.js";
import type { CellResult, Step } from "../../evidence/results.js";
import { groupsOf } from "../../evidence/groups-of.js";
import { behaviourOf, isJudged } from "../matrix.js";

/** How a cell differs from the usual behaviour in its row. */
export interface Difference {
  /** The labels of the versions that behave in the usual way. */
  from: string[];
  /** The index of the first step that went differently, unless only the verdict differs. */
  step?: number;
  description: string;
}

function differenceOf(cell: CellResult, usual: CellResult): Omit<Difference, "from"> {
  const stepOf = (of: CellResult, index: number): string =>
    behaviourOf({ ...of, steps: of.steps.slice(index, index + 1) });
  const indexes = [...Array(Math.max(cell.steps.length, usual.steps.length)).keys()];
  const step = indexes.find((index) => stepOf(cell, index) !== stepOf(usual, index));
  if (step === undefined) {
    const [here, there] = cell.verdict === "pass" ? ["passed", "failed"] : ["failed", "passed"];
    return { description: `The scenario ${here} here and ${there} there, though no step went differently.` };
  }
  const outcome = (taken?: Step): string => (taken ? `${taken.action} (${summarizeOutcome(taken)})` : "not taken");
  return {
    step,
    description: `Step ${step + 1} is ${outcome(cell.steps[step])} here, and ${outcome(usual.steps[step])} there.`,
  };
}

/** The odd ones out among a scenario's cells. What most versions do is usual; in a tie, what passes, then the first. */
export function differencesAmong(cells: CellResult[]): Map<CellResult, Difference> {
  const judged = cells.filter(isJudged);
  const [usual, ...odd] = groupsOf(judged, (cell) => [cell.verdict, behaviourOf(cell)]).sort(
    (one, other) =>
      other.length - one.length || Number(other[0].verdict === "pass") - Number(one[0].verdict === "pass"),
  );
  if (!usual) return new Map();
  const from = usual.map(({ label }) => label);
  return new Map(odd.flat().map((cell) => [cell, { from, ...differenceOf(cell, usual[0]) }]));
}
