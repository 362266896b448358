import { anyVersion, type CellResult, type Change, type Results, type Verdict } from "../../evidence/results.js";
import { baselineWarning, changeFinder } from "../baseline-notes.js";
import { countVerdicts, headlineOf, matrixOf, type ColumnHeading } from "../matrix.js";
import { describeAgreement, describeProxyPrograms } from "../proxy-programs.js";
import { describeTotals, errorsOutsideCells, mergeProblems } from "../run-problems.js";
import { differencesAmong, type Difference } from "./differences.js";
import type { ReproVerdict } from "./repro-page.js";

export interface PageCell extends CellResult {
  headline: string;
  /** Present on the odd ones out in a row that differs. */
  difference?: Difference;
  /** How it differs from the baseline. */
  change?: string;
}

export interface PageRow {
  file: string;
  scenario: string;
  differs: boolean;
  /** Its one cell spans every column. */
  once: boolean;
  cells: PageCell[];
}

/** All that the browser's code is given. */
export interface Page {
  title: string;
  startedAt: string;
  seconds: number;
  counts: Record<Verdict, number>;
  columns: ColumnHeading[];
  rows: PageRow[];
  problems: string[];
  proxyPrograms?: string;
  changes?: Change[];
  agreement?: string;
  baselineWarning?: string;
  /** Present on the page of `pullrig repro`, whose rows are set-ups. */
  repro?: ReproVerdict;
}

export function pageOf(results: Results): Page {
  const { cells, startedAt, seconds, changes } = results;
  const { columns, rows } = matrixOf(cells);
  const changeOf = changeFinder(changes);
  const pageRows = rows.flatMap(({ file, scenario, differs, cells: byLabel }) => {
    const differences = differencesAmong([...byLabel.values()]);
    const all = [...byLabel.values()].map((cell) => ({
      ...cell,
      headline: headlineOf(cell),
      difference: differences.get(cell),
      change: changeOf(cell)?.description,
    }));
    // Merged runs can hold a scenario both ways, if its options changed between them.
    return [false, true].map((once) => {
      return { file, scenario, differs, once, cells: all.filter(({ label }) => (label === anyVersion) === once) };
    });
  });
  return {
    title: describeTotals(results),
    startedAt,
    seconds,
    counts: countVerdicts(cells),
    columns,
    rows: pageRows.filter((row) => row.cells.length > 0),
    problems: [...errorsOutsideCells(results), ...mergeProblems(results)],
    proxyPrograms: describeProxyPrograms(results),
    changes,
    agreement: describeAgreement(results),
    baselineWarning: baselineWarning(results),
  };
}

export function reproPageOf(repro: ReproVerdict, cells: CellResult[]): Page {
  return { ...pageOf({ formatVersion: 1, startedAt: "", seconds: 0, cells }), title: repro.title, repro };
}
