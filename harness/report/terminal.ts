import { dirname } from "node:path/posix";
import { indent } from "../evidence/describe-step.js";
import { anyVersion, type CellResult, type Change, type Verdict } from "../evidence/results.js";
import { changeFinder, describeNoChanges } from "./baseline-notes.js";
import { colors } from "./colors.js";
import { groupsOf } from "../evidence/groups-of.js";
import { logText, oneLine } from "../evidence/log-text.js";
import { explanationOf, headlineOf, isJudged, matrixOf, rigErrorsOf, type ColumnHeading, type Row } from "./matrix.js";
import { describePrograms } from "./programs.js";
import { passRate } from "./repeats.js";
import { changeMeaning, differenceMeaning, passMeaning, rigErrorDefinition } from "./terms.js";

const paint: Record<Verdict, (text: string) => string> = {
  pass: colors.green,
  fail: colors.red,
  skipped: colors.dim,
  "rig-error": colors.yellow,
};
const marks: Record<Verdict, string> = { pass: "✓", fail: "✗ FAIL", skipped: "- skip", "rig-error": "! RIG ERROR" };

export function cellLine(cell: CellResult): string {
  const { verdict, scenario, label, seconds } = cell;
  const notes = [describePrograms([cell]), `${seconds.toFixed(1)} s`].filter(Boolean).join(", ");
  return `${paint[verdict](marks[verdict])} ${oneLine(scenario)} [${oneLine(label)}] ${colors.dim(oneLine(notes))}`;
}

function renderRow(
  { scenario, cells, differs }: Row,
  columns: ColumnHeading[],
  widths: number[],
  nameWidth: number,
  markOf: (cell: CellResult) => string,
): string {
  const once = cells.get(anyVersion);
  const shown = once ? [once] : columns.map(({ label }) => cells.get(label));
  const texts = shown.map((cell, index) => {
    const text = (cell ? markOf(cell) : "").padEnd(once ? 0 : (widths[index] ?? 0));
    return cell ? paint[cell.verdict](text) : text;
  });
  const programs = describePrograms(shown.flatMap((cell) => cell ?? []));
  const notes = [outcomes(cells, differs), programs && colors.dim(oneLine(`(${programs})`))].join(" ");
  return `  ${oneLine(scenario).padEnd(nameWidth)}  ${texts.join("  ")}${once ? " (runs once)" : ""}  ${notes}`.trimEnd();
}

/** Such as "dial-timeout; 2.1: via proxy": what most versions did, then the exceptions. */
function outcomes(cells: Row["cells"], differs: boolean): string {
  const headline = (cell: CellResult): string =>
    cell.steps.length > 0 || cell.brokeAt ? headlineOf(cell) : "no steps";
  const text = groupsOf([...cells.values()].filter(isJudged), headline)
    .sort((one, other) => other.length - one.length)
    .map(
      (group, index) => `${index === 0 ? "" : `${group.map(({ label }) => label).join(", ")}: `}${headline(group[0])}`,
    );
  return differs ? colors.cyan(`≠ ${oneLine(text.join("; "))}`) : colors.dim(oneLine(text.join()));
}

/** Scenarios by version, under their folders. */
export function renderTable(cells: readonly CellResult[], changes?: readonly Change[]): string {
  const changeOf = changeFinder(changes);
  const markOf = (cell: CellResult): string => `${marks[cell.verdict]}${passRate(cell)}${changeOf(cell) ? " Δ" : ""}`;
  const { columns, rows } = matrixOf(cells);
  const titles = columns.map(({ label, containerd }) =>
    oneLine(containerd?.startsWith(`${label.replace(/^v/, "")}.`) ? containerd : label),
  );
  const widths = columns.map(({ label }, index) => {
    const used = rows.map((row) => row.cells.get(label)).map((cell) => (cell ? markOf(cell).length : 0));
    return Math.max(titles[index]?.length ?? 0, ...used);
  });
  const nameWidth = Math.max(10, ...rows.map(({ scenario }) => Math.min(90, oneLine(scenario).length)));
  const header = (title: string, texts: string[]): string =>
    `  ${title.padStart(nameWidth)}  ${texts.map((text, index) => text.padEnd(widths[index] ?? 0)).join("  ")}`.trimEnd();

  const lines =
    columns.length === 0
      ? []
      : [
          colors.bold(header("containerd", titles)),
          colors.dim(
            header(
              "systemd",
              columns.map(({ systemd }) => oneLine(systemd ?? "")),
            ),
          ),
        ];
  let lastGroup = "";
  for (const row of rows) {
    const group = dirname(row.file) === "." ? row.file : dirname(row.file);
    if (group !== lastGroup) lines.push(colors.bold(oneLine(group)));
    lastGroup = group;
    lines.push(renderRow(row, columns, widths, nameWidth, markOf));
  }
  return lines.join("\n");
}

/** How to read the table. */
export function renderLegend(cells: readonly CellResult[], changes?: readonly Change[]): string {
  const lines = [
    `${marks.pass} ${passMeaning}`,
    "The last column shows the first failure, if any, and the route of the last pull if that worked.",
    ...(cells.some(({ verdict }) => verdict === "fail") ? ["For a failed scenario, it shows what broke instead."] : []),
    ...(cells.some(changeFinder(changes)) ? [`Δ ${changeMeaning}`] : []),
    ...(matrixOf(cells).rows.some(({ differs }) => differs) ? [`≠ ${differenceMeaning}`] : []),
  ];
  return lines.map((line) => colors.dim(line)).join("\n");
}

/** Each failure and rig error in full. */
export function renderProblems(cells: readonly CellResult[]): string[] {
  const failures = cells
    .filter(({ verdict }) => verdict === "fail")
    .map((cell) => {
      const details = `${oneLine(cell.file)}\n${explanationOf(cell)}`;
      return `${cellLine(cell)}\n${indent(logText(details))}`;
    });
  const rigErrors = rigErrorsOf(cells).map(
    ({ first, suffix }) => `${cellLine(first)}${suffix}\n${indent(logText(first.reason ?? ""))}`,
  );
  return [...failures, ...rigErrors, ...(rigErrors.length > 0 ? [rigErrorDefinition] : [])];
}

export function renderChanges(changes: readonly Change[], agreement?: string, warning?: string): string {
  const warnings = warning ? [colors.yellow(`Warning: ${oneLine(warning)}`)] : [];
  if (changes.length === 0) return [agreement ?? describeNoChanges(warning), ...warnings].join("\n");
  const lines = changes.map(
    ({ scenario, label, description }) => `  ${oneLine(`${scenario} [${label}]: ${description}`)}`,
  );
  return [colors.bold(agreement ?? "Changed since the baseline"), ...lines, ...warnings].join("\n");
}
