import { exitStatus } from "../support/errors.js";
import type { Results } from "../evidence/results.js";
import { baselineWarning } from "../report/baseline-notes.js";
import { removeOtherCaptures } from "../report/capture-files.js";
import { describeCaptures } from "../report/capture-notes.js";
import { logText, oneLine } from "../evidence/log-text.js";
import { countVerdicts } from "../report/matrix.js";
import { describeAgreement } from "../report/proxy-programs.js";
import { describeRepeats } from "../report/repeats.js";
import { describeTotals, errorsOutsideCells, mergeProblems } from "../report/run-problems.js";
import { renderChanges, renderLegend, renderProblems, renderTable } from "../report/terminal.js";
import { writeReports } from "../report/write-reports.js";

/** What makes the results no answer to the question that was asked. */
function complaintsAbout(results: Results): string[] {
  const { cells, errors, merge, runs } = results;
  // A shard has no say in which cells it gets.
  const isShard = !merge && (runs?.[0]?.shard?.count ?? 1) > 1;
  // An error says better than the advice below why there are no cells.
  const isExplained = cells.length === 0 && errors !== undefined;
  if (isShard || isExplained || cells.some(({ verdict }) => verdict !== "skipped")) return mergeProblems(results);
  const why = cells.length > 0 ? "every cell was skipped" : "there are no cells";
  return [...mergeProblems(results), `Nothing ran, as ${why}. Choose other versions or scenarios.`];
}

function statusOf(results: Results): number {
  const counts = countVerdicts(results.cells);
  if (counts["rig-error"] > 0 || results.errors?.length) return exitStatus.rigError;
  if (complaintsAbout(results).length > 0) return exitStatus.usage;
  return counts.fail > 0 ? exitStatus.failed : exitStatus.ok;
}

export function printVerdicts(results: Results): void {
  const { cells, changes, merge } = results;
  const sections = [
    ...renderProblems(cells),
    ...(cells.some((cell) => cell.verdict !== "rig-error")
      ? [renderTable(cells, changes), renderLegend(cells, changes)]
      : []),
    ...[describeRepeats(cells) ?? []].flat(),
    ...(changes ? [renderChanges(changes, describeAgreement(results), baselineWarning(results))] : []),
    cells.length > 0 || merge
      ? describeTotals(results)
      : "This shard has nothing to run, because every selected scenario belongs to another shard.",
  ];
  for (const section of sections) console.log(`\n${section}`);
}

export async function saveResults(results: Results, folder: string): Promise<void> {
  await writeReports(folder, results);
  await removeOtherCaptures(folder, results);
}

/** Prints where the captures are, and whatever casts doubt on the results. */
export function printNotes(results: Results, folder: string): void {
  for (const line of describeCaptures(results.cells, folder)) console.log(line);
  for (const complaint of complaintsAbout(results)) console.error(`pullrig: ${oneLine(complaint)}`);
  for (const error of errorsOutsideCells(results)) console.error(`pullrig: ${logText(error)}`);
}

/** Prints the verdicts and writes the result files. Returns the exit status that they call for. */
export async function conclude(results: Results, folder: string): Promise<number> {
  printVerdicts(results);
  await saveResults(results, folder);
  const took = results.merge ? "" : `Took ${results.seconds.toFixed(1)} s. `;
  console.log(`${took}Results are in ${oneLine(folder)}`);
  printNotes(results, folder);
  return statusOf(results);
}
