import { counted } from "../evidence/counted.js";
import { describeRoute, nameFailure, summarizeOutcome } from "../evidence/outcome-words.js";
import { anyVersion, verdicts, type CellResult, type Step, type Verdict } from "../evidence/results.js";
import { groupsOf } from "../evidence/groups-of.js";

export interface ColumnHeading {
  label: string;
  containerd: string | null;
  systemd: string | null;
}

export interface Row {
  file: string;
  scenario: string;
  /** By label. A scenario that runs once has only the label "any". */
  cells: Map<string, CellResult>;
  /** The versions do not all behave alike, whatever their verdicts. */
  differs: boolean;
}

/** The steps of a cell that was skipped, or whose lab broke, say nothing of containerd. */
export function isJudged({ verdict }: Pick<CellResult, "verdict">): boolean {
  return verdict === "pass" || verdict === "fail";
}

/** What a cell's steps came to, leaving aside times and wording. */
export function behaviourOf({ steps }: CellResult): string {
  return steps.map(({ action, failure, route }) => `${action} ${failure ?? "ok"} ${route}`).join(", ");
}

const collator = new Intl.Collator("en", { numeric: true });

/** Puts 1.7 before 1.10, alike in every locale. */
export function compareNames(a: string, b: string): number {
  return collator.compare(a, b) || Number(a > b) - Number(a < b);
}

/** Columns keep the order that the run was given. Only a full row shows it, so a shard that has none is sorted by name. */
function orderColumns(columns: Map<string, ColumnHeading>, rows: Pick<Row, "cells">[]): ColumnHeading[] {
  const full = rows.find(({ cells }) => [...columns.keys()].every((label) => cells.has(label)));
  const labels = full ? [...full.cells.keys()] : [...columns.keys()].sort(compareNames);
  return labels.flatMap((label) => columns.get(label) ?? []);
}

/** The scenario by version table that every report draws. */
export function matrixOf(cells: readonly CellResult[]): { columns: ColumnHeading[]; rows: Row[] } {
  const columns = new Map<string, ColumnHeading>();
  const rows = new Map<string, Omit<Row, "differs">>();
  for (const cell of cells) {
    const { file, scenario, label, containerd, systemd } = cell;
    if (label !== anyVersion && !columns.get(label)?.containerd) columns.set(label, { label, containerd, systemd });
    const key = JSON.stringify([file, scenario]);
    const row = rows.get(key) ?? { file, scenario, cells: new Map<string, CellResult>() };
    rows.set(key, row);
    row.cells.set(label, cell);
  }
  const withDifference = (row: Omit<Row, "differs">): Row => {
    const judged = [...row.cells.values()].filter(isJudged);
    return { ...row, differs: new Set(judged.map((cell) => `${cell.verdict} ${behaviourOf(cell)}`)).size > 1 };
  };
  return { columns: orderColumns(columns, [...rows.values()]), rows: [...rows.values()].map(withDifference) };
}

export function countVerdicts(cells: readonly Pick<CellResult, "verdict">[]): Record<Verdict, number> {
  const counts = verdicts.map((verdict) => [verdict, cells.filter((cell) => cell.verdict === verdict).length]);
  return Object.fromEntries(counts) as Record<Verdict, number>;
}

/** Such as "30 passed, 1 failed, 2 skipped". */
export function describeCounts(cells: readonly Pick<CellResult, "verdict">[]): string {
  const { pass, fail, skipped, "rig-error": broken } = countVerdicts(cells);
  const rest = [skipped > 0 && `${skipped} skipped`, broken > 0 && counted(broken, "rig error")];
  return [`${pass} passed`, `${fail} failed`, ...rest.filter(Boolean)].join(", ");
}

/** What broke a failed cell. Where that was not recorded, its last step is the best clue. */
function breakHeadline({ steps, brokeAt }: CellResult): string {
  if (!brokeAt) return storyOf(steps.slice(-1));
  const { step: index = -1, line } = brokeAt;
  const step = steps[index];
  if (step) return `step ${index + 1}: ${nameFailure(step) ?? summarizeOutcome(step)}`;
  return line ? `at line ${line}` : "outside any step";
}

/** A cell in a few words. */
export function headlineOf(cell: CellResult): string {
  return cell.verdict === "fail" ? breakHeadline(cell) : storyOf(cell.steps);
}

/** The first failure, and the last pull if that came later and worked. */
function storyOf(steps: readonly Step[]): string {
  const failed = steps.findIndex(({ ok }) => !ok);
  const last = steps.slice(failed + 1).findLast(({ action, route }) => action === "pull" || route !== "none");
  const ending = last?.ok && last.route !== "none" ? describeRoute(last.route) : undefined;
  return [steps[failed] && nameFailure(steps[failed]), ending].filter(Boolean).join(" → ") || "ok";
}

/** A broken lab hits many cells for one reason, so each reason is told once: by its first cell, and a count of the rest. */
export function rigErrorsOf(cells: readonly CellResult[]): { first: CellResult; suffix: string }[] {
  const broken = cells.filter(({ verdict }) => verdict === "rig-error");
  return groupsOf(broken, ({ reason }) => reason).map(([first, ...others]) => ({
    first,
    suffix: others.length > 0 ? `, and ${others.length} more` : "",
  }));
}

/** Why a cell did not pass, and how to run it again. */
export function explanationOf({ reason = "No reason was recorded.", rerun }: CellResult): string {
  return rerun ? `${reason}\n\nTo run it again:\n  ${rerun}` : reason;
}
