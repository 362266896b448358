import { cellId, type CellName, type CellResult, type Results } from "../evidence/results.js";
import { Progress } from "../report/progress.js";
import type { ScenarioSummary } from "../vitest/definition.js";
import { withRepeat } from "../report/repeats.js";
import { rememberWaits } from "../vitest/schedule.js";
import { launch } from "../vitest/launch.js";
import type { WorkerEvent, WorkerRequest } from "../vitest/run-messages.js";
import { displayPath } from "../vitest/scenario-files.js";
import { catchInterrupts } from "./interrupts.js";

export interface RunEnd {
  /** Absent if the worker ended before it had a plan. */
  results?: Results;
  /** All that the files define, chosen or not. */
  scenarios: ScenarioSummary[];
  /** Errors that belong to no cell. */
  strayErrors: string[];
  /** Set if a signal ended the run. */
  signalStatus?: number;
}

function lostCell(name: CellName): CellResult {
  const reason = "The worker ended before this cell had a verdict.";
  return { ...name, containerd: null, systemd: null, verdict: "rig-error", reason, seconds: 0, steps: [], files: [] };
}

function positionOf({ file, scenario }: CellName, scenarios: readonly ScenarioSummary[]): number {
  const own = scenarios.find(({ path, name }) => name === scenario && displayPath(path) === file);
  return scenarios.filter(({ path }) => path === own?.path).findIndex((other) => other === own);
}

/** Runs the cells with live progress, and gives a result for every one that was planned, however the run ends. */
export async function runScenarios(request: Required<WorkerRequest>): Promise<RunEnd> {
  const startedAt = new Date();
  const { repeat = 1 } = request.plan;
  const progress = new Progress();
  const finished = new Map<string, CellResult>();
  let planned: CellName[] | undefined;
  let scenarios: ScenarioSummary[] = [];

  const onEvent = (event: WorkerEvent): void => {
    if (event.type === "planned") {
      planned = event.cells;
      progress.total = planned.length * repeat;
    } else if (event.type === "finished") {
      const id = cellId(event.result);
      finished.set(id, repeat > 1 ? withRepeat(finished.get(id), event.result) : event.result);
      progress.finish(event.result);
    } else if (event.type === "started") progress.start(event.cell);
    else if (event.type === "loaded") scenarios = event.scenarios;
    else if (event.type === "progress") progress.print(event.line);
    else if (event.type === "log") progress.print(event.text);
  };
  const interrupts = catchInterrupts(() => {
    // Until there is a plan, nothing has been started.
    if (!planned?.length) process.exit(interrupts.status);
    progress.print("Interrupted: removing the lab.");
    run.send({ type: "interrupt" });
  });
  const run = launch(request, onEvent);
  const strayErrors = await run.ended.finally(() => {
    progress.end();
    interrupts.release();
  });

  const cells = planned?.map((name) => ({
    ...(finished.get(cellId(name)) ?? lostCell(name)),
    position: positionOf(name, scenarios),
  }));
  rememberWaits(cells ?? []);
  const { targets, shard, proxyEngine } = request.plan;
  const runs = [{ labels: targets.map(({ label }) => label), shard, proxyEngine }];
  const seconds = (Date.now() - startedAt.getTime()) / 1000;
  return {
    results: cells && { formatVersion: 1, startedAt: startedAt.toISOString(), seconds, runs, cells },
    scenarios,
    strayErrors,
    signalStatus: interrupts.status,
  };
}
