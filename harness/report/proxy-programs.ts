import { counted } from "../evidence/counted.js";
import { cellId, type CellResult, type Change, type ProxyProgram, type Results } from "../evidence/results.js";
import { changesSince } from "./changes.js";
import { isJudged } from "./matrix.js";

const names: Record<ProxyProgram, string> = { pullrig: "pullrig's proxy", squid: "Squid" };

/** There is more than one program only after a merge of runs that do not fit together. */
export function proxyProgramsOf({ runs = [] }: Pick<Results, "runs">): ProxyProgram[] {
  return [...new Set(runs.map(({ proxyEngine = "pullrig" }) => proxyEngine))].sort();
}

export function nameProxyPrograms(programs: readonly ProxyProgram[]): string {
  return programs.map((program) => names[program]).join(" and ");
}

/** Only a cell that both programs ran to a verdict can agree or disagree. */
export function compareProxyPrograms(
  baseline: readonly CellResult[],
  cells: readonly CellResult[],
): { changes: Change[]; compared: number } {
  const earlier = new Set(baseline.filter(isJudged).map(cellId));
  const shared = cells.filter(isJudged).filter((cell) => earlier.has(cellId(cell)));
  return { changes: changesSince(baseline, shared).filter(({ change }) => change !== "gone"), compared: shared.length };
}

/** Whether the programs agree, if the baseline had another one. It stands above the changes. */
export function describeAgreement({ runs = [], changes = [], cells }: Results): string | undefined {
  const comparisons = runs.flatMap(({ comparedWith }) => comparedWith ?? []);
  if (!comparisons[0]) return undefined;
  const pair = `${nameProxyPrograms(proxyProgramsOf({ runs }))} and the baseline (${names[comparisons[0].proxyEngine]})`;
  const compared = comparisons.reduce((sum, comparison) => sum + comparison.cells, 0);
  if (compared === 0) return `Nothing to compare: ${pair} ran no cell in common.`;
  const count = `${counted(compared, "cell")} that both ran`;
  const rest = cells.length > compared ? ` ${cells.length - compared} more did not run under both.` : "";
  return changes.length === 0
    ? `The engines agree: ${pair} give the same verdicts, failure kinds and routes in the ${count}.${rest}`
    : `The engines disagree: ${pair} differ in ${changes.length} of the ${count}.${rest}`;
}

/** A run with our own proxy gets no words, since that is the usual one. */
export function describeProxyPrograms(results: Results): string | undefined {
  const programs = proxyProgramsOf(results);
  return programs.includes("squid") ? `through ${nameProxyPrograms(programs)}` : undefined;
}
