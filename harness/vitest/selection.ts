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

/** A filter that matches nothing is an error even beside one that does, since a typo would else shrink a suite unseen. */
export function selectScenarios<T extends ScenarioSummary>(
  scenarios: readonly T[],
  { filters, names }: Selection,
): T[] {
  if (scenarios.length === 0)
    throw new UsageError('No scenario was found. A file must call scenario() from "pullrig".');
  const matches = (scenario: T, filter: string): boolean =>
    `${displayPath(scenario.path)}\n${scenario.name}`.toLowerCase().includes(filter.toLowerCase());

  const idle = filters.find((filter) => !scenarios.some((scenario) => matches(scenario, filter)));
  if (idle !== undefined) throw new UsageError(`Nothing matches "${idle}". ${choicesAmong(scenarios)}`);

  const filtered = scenarios.filter(
    (scenario) => filters.length === 0 || filters.some((filter) => matches(scenario, filter)),
  );
  const unknown = names?.find((name) => !filtered.some((scenario) => scenario.name === name));
  if (unknown !== undefined) throw new UsageError(`No scenario is named "${unknown}". ${choicesAmong(filtered)}`);
  return filtered.filter(({ name }) => names?.includes(name) ?? true);
}
