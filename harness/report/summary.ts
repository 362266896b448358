import { anyVersion, type CellResult, type Change, type Results, type Verdict } from "../evidence/results.js";
import { baselineWarning, changeFinder, describeNoChanges } from "./baseline-notes.js";
import { codeBlock, fitting, inlineText } from "./markdown-text.js";
import { passRate } from "./repeats.js";
import { explanationOf, headlineOf, isJudged, matrixOf, rigErrorsOf, type ColumnHeading, type Row } from "./matrix.js";
import { describePrograms } from "./programs.js";
import { describeAgreement } from "./proxy-programs.js";
import { describeTotals, mergeProblems } from "./run-problems.js";
import { cellDefinition, changeMeaning, differenceMeaning, passMeaning, rigErrorDefinition } from "./terms.js";

// GitHub drops a job summary of over 1 MiB whole, so each section has its share, in bytes.
const budget = { problems: 30_000, changes: 100_000, table: 500_000, failures: 300_000, skipped: 30_000 };

const marks: Record<Verdict, string> = {
  pass: "✅",
  fail: "❌ **FAIL**",
  skipped: "➖ skipped",
  "rig-error": "⚠️ **RIG ERROR**",
};

function isBad({ verdict }: CellResult): boolean {
  return verdict === "fail" || verdict === "rig-error";
}

function leftOut(count: number): string[] {
  return count > 0 ? [`${count} more did not fit here. See \`results.json\` or \`report.html\`.`] : [];
}

function section(title: string, items: string[], bytes: number, separator = "\n"): string[] {
  if (items.length === 0) return [];
  const shown = fitting(items, bytes, (item) => item);
  return [`### ${title}`, shown.join(separator), ...leftOut(items.length - shown.length)];
}

function tableLine(texts: string[]): string {
  return `| ${texts.join(" | ")} |`;
}

function cellText(cell: CellResult | undefined, changeOf: (cell: CellResult) => Change | undefined): string {
  if (!cell) return "";
  const headline = isJudged(cell) && (cell.steps.length > 0 || cell.brokeAt) ? ` ${inlineText(headlineOf(cell))}` : "";
  const programs = describePrograms([cell]);
  return `${marks[cell.verdict]}${passRate(cell)}${changeOf(cell) ? " **Δ**" : ""}${headline}${programs && `<br><sub>${inlineText(programs)}</sub>`}`;
}

function columnTitle({ label, containerd, systemd }: ColumnHeading): string {
  const versions = [containerd && `containerd ${containerd}`, systemd && `systemd ${systemd}`];
  return [inlineText(label), ...versions.flatMap((text) => (text ? `<sub>${inlineText(text)}</sub>` : []))].join(
    "<br>",
  );
}

function table({ cells, changes }: Results): string[] {
  const changeOf = changeFinder(changes);
  const { columns, rows } = matrixOf(cells);
  if (rows.length === 0) return ["There are no cells."];
  const once = cells.some(({ label }) => label === anyVersion);
  const labels = [...columns.map(({ label }) => label), ...(once ? [anyVersion] : [])];
  const titles = ["Scenario", ...columns.map(columnTitle), ...(once ? ["Runs once"] : [])];
  const line = (row: Row): string => {
    const name = `${row.differs ? "**≠** " : ""}${inlineText(row.scenario)}<br><sub>${inlineText(row.file)}</sub>`;
    return tableLine([name, ...labels.map((label) => cellText(row.cells.get(label), changeOf))]);
  };
  const urgency = (row: Row): number => ([...row.cells.values()].some(isBad) ? 2 : Number(row.differs));
  const shown = new Set(
    fitting(
      rows.toSorted((a, b) => urgency(b) - urgency(a)),
      budget.table,
      line,
    ),
  );
  return [
    [tableLine(titles), tableLine(titles.map(() => "---")), ...rows.filter((row) => shown.has(row)).map(line)].join(
      "\n",
    ),
    ...leftOut(rows.length - shown.size),
    `✅ ${passMeaning} **≠** ${differenceMeaning}${cells.some(changeOf) ? ` **Δ** ${changeMeaning}` : ""}`,
  ];
}

function nameOf({ scenario, label }: CellResult | Change): string {
  return inlineText(`${scenario} [${label}]`);
}

function folded(title: string, cell: CellResult): string {
  return `<details><summary>${title}</summary>\n\n${codeBlock(`${cell.file}\n${explanationOf(cell)}`)}\n\n</details>`;
}

function failures(cells: readonly CellResult[]): string[] {
  return [
    ...rigErrorsOf(cells).map(({ first, suffix }) => folded(`⚠️ Rig error: ${nameOf(first)}${suffix}`, first)),
    ...cells.filter(({ verdict }) => verdict === "fail").map((cell) => folded(`❌ Failed: ${nameOf(cell)}`, cell)),
  ];
}

function changesSection(changes: Change[] | undefined, agreement?: string, warning?: string): string[] {
  if (changes?.length === 0) return [agreement ?? describeNoChanges(warning)];
  const items = changes?.map((change) => `- <b>${nameOf(change)}</b>: ${inlineText(change.description)}`);
  return section(agreement ?? "Changed since the baseline", items ?? [], budget.changes);
}

/** The run as GitHub-flavoured Markdown. */
export function renderSummary(results: Results): string {
  const { cells, merge, runs } = results;
  const shard = merge ? undefined : runs?.[0]?.shard;
  const warning = (problem: string): string => `- ⚠️ ${inlineText(problem)}`;
  const skipped = cells
    .filter(({ verdict }) => verdict === "skipped")
    .map((cell) => `- <b>${nameOf(cell)}</b>: ${inlineText(cell.reason ?? "skipped")}`);
  const noBaseline = baselineWarning(results);
  const blocks = [
    `## pullrig${shard ? `, shard ${shard.index}/${shard.count}` : ""}: ${describeTotals(results)}`,
    cells.some(({ verdict }) => verdict === "rig-error") ? `${cellDefinition} ${rigErrorDefinition}` : cellDefinition,
    ...section("Errors outside any cell", results.errors?.map(warning) ?? [], budget.problems),
    ...section("The merged runs do not fit together", mergeProblems(results).map(warning), budget.problems),
    ...changesSection(results.changes, describeAgreement(results), noBaseline),
    ...(noBaseline ? [`⚠️ ${inlineText(noBaseline)}`] : []),
    ...table(results),
    ...section("Failures", failures(cells), budget.failures, "\n\n"),
    ...section("Skipped", skipped, budget.skipped),
  ];
  return `${blocks.join("\n\n")}\n`;
}
