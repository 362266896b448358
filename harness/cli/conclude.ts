import { exitStatus } from "../errors.js";
import type { CellResult, Results } from "../evidence/results.js";
import { countVerdicts, describeCounts } from "../report/matrix.js";
import { renderProblems, renderTable } from "../report/terminal.js";
import { writeReports } from "../report/write-reports.js";

export function statusOf(cells: readonly CellResult[]): number {
  const counts = countVerdicts(cells);
  if (counts["rig-error"] > 0) return exitStatus.rigError;
  if (counts.fail > 0) return exitStatus.failed;
  return counts.pass > 0 ? exitStatus.ok : exitStatus.usage;
}

/** Prints the verdicts and writes the result files. Returns the exit status that they call for. */
export async function conclude(results: Results, folder: string): Promise<number> {
  const { cells, seconds } = results;
  const ranAtAll = cells.some((cell) => cell.verdict !== "rig-error");
  for (const section of [...renderProblems(cells), ...(ranAtAll ? [renderTable(cells)] : [])])
    console.log(`\n${section}`);
  console.log(`\n${describeCounts(cells)}`);
  await writeReports(folder, results);
  console.log(`Took ${seconds.toFixed(1)} s. Results are in ${folder}`);

  const status = statusOf(cells);
  if (status === exitStatus.usage)
    console.error("pullrig: Nothing ran, as every cell was skipped. Choose other versions or scenarios.");
  return status;
}
