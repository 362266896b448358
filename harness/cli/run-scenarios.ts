import { RigError } from "../support/errors.js";
import { counted } from "../evidence/counted.js";
import { cellId, type CellName, type CellResult, type Results } from "../evidence/results.js";
import { Progress } from "../report/progress.js";
import type { ScenarioSummary } from "../lab/definition.js";
import { withOverturned, withRepeat } from "../report/repeats.js";
import { cellDefinition } from "../report/terms.js";
import { rememberWaits } from "../vitest/schedule.js";
import { launch } from "../vitest/launch.js";
import { interruptedReason, type WorkerEvent, type WorkerRequest } from "../vitest/run-messages.js";
import { displayPath } from "../vitest/scenario-files.js";
import { catchInterrupts } from "./interrupts.js";

export interface RunEnd {
  results: Results;
  /** All that the files define, chosen or not. */
  scenarios: ScenarioSummary[];
  /** Set if a signal ended the run. */
  signalStatus?: number;
}

function lostCell(name: CellName, reason: string): CellResult {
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
      if (planned.length > 0) progress.print(`Running ${counted(planned.length, "cell")}. ${cellDefinition}`);
    } else if (event.type === "finished") {
      const id = cellId(event.result);
      finished.set(id, repeat > 1 ? withRepeat(finished.get(id), event.result) : event.result);
      progress.finish(event.result);
    } else if (event.type === "overturned") {
      const id = cellId(event.result);
      finished.set(id, withOverturned(finished.get(id), event.result));
      progress.overturn(event.result);
    } else if (event.type === "started") progress.start(event.cell);
    else if (event.type === "loaded") scenarios = event.scenarios;
    else if (event.type === "progress") progress.print(event.line);
    else if (event.type === "images left") progress.setImagesLeft(event.count);
    else if (event.type === "log") progress.print(event.text);
  };
  const interrupts = catchInterrupts(() => {
    // Until there is a plan, nothing has been started.
    if (!planned?.length) process.exit(interrupts.status);
    progress.print("Interrupted: removing the lab.");
    run.interrupt();
  });
  const run = launch(request, onEvent);
  const errors = await run.ended.finally(() => {
    progress.end();
    interrupts.release();
  });

  if (!planned) throw new RigError(`vitest could not load the scenarios: ${errors.join("\n")}`);

  const whyLost = interrupts.status ? interruptedReason : "The worker ended before this cell had a verdict.";
  const resultOf = (name: CellName): CellResult => {
    const result = finished.get(cellId(name));
    if (!result) return lostCell(name, whyLost);
    return (result.repeats?.runs ?? 1) < repeat ? withRepeat(result, lostCell(name, whyLost)) : result;
  };
  const cells = planned.map((name) => ({ ...resultOf(name), position: positionOf(name, scenarios) }));
  // A signal that comes after the last verdict shows in no cell.
  if (interrupts.status && !cells.some(({ verdict }) => verdict === "rig-error")) errors.push(interruptedReason);
  rememberWaits(cells);
  const { columns, shard, proxyProgram } = request.plan;
  const runs = [{ labels: columns.map(({ label }) => label), shard, proxyEngine: proxyProgram }];
  const seconds = (Date.now() - startedAt.getTime()) / 1000;
  return {
    results: {
      formatVersion: 1,
      startedAt: startedAt.toISOString(),
      seconds,
      runs,
      errors: errors.length > 0 ? errors : undefined,
      cells,
    },
    scenarios,
    signalStatus: interrupts.status,
  };
}
