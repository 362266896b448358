import { counted } from "../evidence/counted.js";
import type { Results } from "../evidence/results.js";
import { describeCounts } from "./matrix.js";

export function mergeProblems({ merge }: Results): string[] {
  return merge ? [...merge.missingShards, ...merge.conflicts] : [];
}

export function errorsOutsideCells({ errors = [] }: Results): string[] {
  return errors.map((error) => `An error outside any cell: ${error}`);
}

/** Such as "30 passed, 0 failed, 1 error outside any cell". */
export function describeTotals({ cells, errors = [] }: Results): string {
  return describeCounts(cells) + (errors.length > 0 ? `, ${counted(errors.length, "error")} outside any cell` : "");
}
