import type { CellResult } from "../../evidence/results.js";
import { groupsOf } from "../../evidence/groups-of.js";
import { firstDifference } from "../changes.js";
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
  const first = firstDifference(cell, usual);
  if (!first) {
    const [here, there] = cell.verdict === "pass" ? ["passed", "failed"] : ["failed", "passed"];
    return { description: `The scenario ${here} here and ${there} there, though no step went differently.` };
  }
  const { step, outcomes } = first;
  return { step, description: `Step ${step + 1} is ${outcomes.join(" here, and ")} there.` };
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
