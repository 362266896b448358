import type { FailureKind } from "../../evidence/failure-kinds.js";
import type { About, CellResult } from "../../evidence/results.js";
import { compareNames } from "../matrix.js";
import { distinctiveMessage } from "./message.js";

export interface SetUp extends About {
  /** Under scenarios/. */
  file: string;
  scenario: string;
  /** The labels of the versions on which this holds. */
  versions: string[];
}

/** One message that one scenario brings about. */
export interface Failure extends SetUp {
  kind: FailureKind;
  /** `…`, `ADDRESS`, `PORT`, `TIME` and `N` stand for what varies. */
  message: string;
}

export interface Catalogue {
  formatVersion: 1;
  /** The labels of every version that was run. */
  versions: string[];
  failures: Failure[];
  /** Set-ups with the versions on which no step of theirs fails. */
  working: SetUp[];
}

/** Gives the items with a like key together, in the order in which each key first comes. */
export function groupsOf<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

function joinVersions<T extends SetUp>(entries: T[]): T[] {
  return groupsOf(entries, (entry) => ({ ...entry, versions: [] })).map((group) => ({
    ...group[0],
    versions: [...new Set(group.flatMap(({ versions }) => versions))],
  }));
}

function setUpOf({ file, scenario, label }: CellResult, { cause, fix, report }: About): SetUp {
  return { cause, fix, report, file, scenario, versions: [label] };
}

/** Draws the catalogue from the cells that passed and have an `about`, in whatever order they come. */
export function catalogueOf(cells: readonly CellResult[], versions: readonly string[]): Catalogue {
  const ordered = cells.toSorted(
    (a, b) => compareNames(a.file, b.file) || compareNames(a.scenario, b.scenario) || compareNames(a.label, b.label),
  );
  const failures: Failure[] = [];
  const working: SetUp[] = [];
  for (const cell of ordered) {
    if (!cell.about || cell.verdict !== "pass") continue;
    const setUp = setUpOf(cell, cell.about);
    const failed = cell.steps.flatMap((step) =>
      step.failure ? { kind: step.failure, message: distinctiveMessage(step), ...setUp } : [],
    );
    failures.push(...failed);
    if (failed.length === 0) working.push(setUp);
  }
  return {
    formatVersion: 1,
    versions: [...versions],
    failures: joinVersions(failures).sort((a, b) => compareNames(a.kind, b.kind)),
    working: joinVersions(working),
  };
}
