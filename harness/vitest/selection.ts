import { dirname } from "node:path/posix";
import { UsageError } from "../support/errors.js";
import type { ScenarioSummary } from "../lab/definition.js";
import { displayPath } from "./scenario-files.js";

export interface Selection {
  /** A scenario is chosen if its file or its name holds any of these, in any case. */
  filters: string[];
  /** If given, a scenario is chosen only if its whole name is among these. */
  names?: string[];
}

function choicesAmong(scenarios: readonly ScenarioSummary[]): string {
  const few = scenarios.length <= 20;
  const choices = new Set(scenarios.map(({ path, name }) => (few ? name : dirname(displayPath(path)))));
  return `${few ? "The scenarios are" : "`pullrig list` shows every scenario. Their folders are"}:\n  ${[...choices].join("\n  ")}`;
}

function matches({ path, name }: ScenarioSummary, filter: string): boolean {
  return `${displayPath(path)}\n${name}`.toLowerCase().includes(filter.toLowerCase());
}

export function isSelected(scenario: ScenarioSummary, { filters, names }: Selection): boolean {
  const isFiltered = filters.length === 0 || filters.some((filter) => matches(scenario, filter));
  return isFiltered && (names?.includes(scenario.name) ?? true);
}

/** A filter that matches nothing is an error even beside one that does, since a typo would else shrink a suite unseen. */
export function selectScenarios<T extends ScenarioSummary>(scenarios: readonly T[], selection: Selection): T[] {
  const { filters, names } = selection;
  if (scenarios.length === 0)
    throw new UsageError('No scenario was found. A file must call scenario() from "pullrig".');
  const idle = filters.find((filter) => !scenarios.some((scenario) => matches(scenario, filter)));
  if (idle !== undefined) throw new UsageError(`Nothing matches "${idle}". ${choicesAmong(scenarios)}`);

  const filtered = scenarios.filter((scenario) => isSelected(scenario, { filters }));
  const unknown = names?.find((name) => !filtered.some((scenario) => scenario.name === name));
  if (unknown !== undefined) throw new UsageError(`No scenario is named "${unknown}". ${choicesAmong(filtered)}`);
  return filtered.filter((scenario) => isSelected(scenario, selection));
}
