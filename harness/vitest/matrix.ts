import { anyVersion, type CellName } from "../evidence/results.js";
import { runOnceTarget, type Target } from "../lab/targets.js";
import type { ProxyEngine } from "../services/protocol.js";
import { shellWords } from "../shell-words.js";
import type { ScenarioDefinition } from "./definition.js";
import { displayPath } from "./scenario-files.js";

export interface PlannedCell {
  name: CellName;
  definition: ScenarioDefinition;
  target: Target;
}

export function cellsOf(definition: ScenarioDefinition, targets: readonly Target[]): PlannedCell[] {
  return (definition.options.containerd === anyVersion ? [runOnceTarget] : targets).map((target) => ({
    name: { file: displayPath(definition.path), scenario: definition.name, label: target.label },
    definition,
    target,
  }));
}

export function rerunCommand({ name, target }: PlannedCell, proxyEngine: ProxyEngine = "pullrig"): string {
  const engine = proxyEngine === "pullrig" ? [] : ["--proxy-engine", proxyEngine];
  const version = target === runOnceTarget ? [] : ["--containerd", target.spelling ?? target.label];
  return shellWords(["npx", "pullrig", "run", name.file, "--scenario", name.scenario, ...version, ...engine]);
}
