import { anyVersion, type CellName, type ProxyProgram } from "../evidence/results.js";
import { runOnceColumn, type Column } from "../lab/columns.js";
import type { PlannedCell, ScenarioDefinition } from "../lab/definition.js";
import { shellWords } from "../support/shell-words.js";
import { displayPath } from "./scenario-files.js";

function rerunCommand({ file, scenario }: CellName, column: Column, proxyProgram: ProxyProgram): string {
  const proxy = proxyProgram === "pullrig" ? [] : ["--proxy-engine", proxyProgram];
  const version = column === runOnceColumn ? [] : ["--containerd", column.spelling ?? column.label];
  return shellWords(["npx", "pullrig", "run", file, "--scenario", scenario, ...version, ...proxy]);
}

export function cellsOf(
  definition: ScenarioDefinition,
  columns: readonly Column[],
  proxyProgram: ProxyProgram = "pullrig",
): PlannedCell[] {
  return (definition.options.containerd === anyVersion ? [runOnceColumn] : columns).map((column) => {
    const name = { file: displayPath(definition.path), scenario: definition.name, label: column.label };
    return { name, definition, column, rerun: rerunCommand(name, column, proxyProgram) };
  });
}
