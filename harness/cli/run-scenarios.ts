import { RigError } from "../support/errors.js";
import { counted } from "../evidence/counted.js";
import { cellId, type CellName, type CellResult, type Results } from "../evidence/results.js";
import { Progress } from "../report/progress.js";
import type { ScenarioSummary } from "../lab/definition.js";
import { withOverturned, withRepeat } from "../report/repeats.js";
import { cellDefinition } from "../report/terms.js";
import { rememberWaits } from "../vitest/schedule.js";
import { launch, type Launch, type LaunchedRun } from "../vitest/launch.js";
import { interruptedReason, type WorkerEvent, type WorkerRequest } from "../vitest/run-messages.js";
import { displayPath } from "../vitest/scenario-files.js";
import { catchInterrupts } from "./interrupts.js";

export interface RunEnd {
  results: Results;
  /** All that the files define, chosen or not. */
  scenarios: ScenarioSummary[];
}

export interface FollowedRun extends Pick<LaunchedRun, "cancel"> {
  /** Returns false if no cell has been planned, so that there is nothing to stop in good order. */
  interrupt(): boolean;
  ended: Promise<RunEnd>;
}

function lostCell(name: CellName, reason: string): CellResult {
  return { ...name, containerd: null, systemd: null, verdict: "rig-error", reason, seconds: 0, steps: [], files: [] };
}

function positionOf({ file, scenario }: CellName, scenarios: readonly ScenarioSummary[]): number {
  const own = scenarios.find(({ path, name }) => name === scenario && displayPath(path) === file);
  return scenarios.filter(({ path }) => path === own?.path).findIndex((other) => other === own);
}

/** Runs the cells with live progress, and gives a result for every one that was planned, however the run ends. */
export function followRun(request: Required<WorkerRequest>, start: Launch): FollowedRun {
  const startedAt = new Date();
  const { repeat = 1 } = request.plan;
  const progress = new Progress({ showsEachCell: request.plan.watch !== undefined });
  const finished = new Map<string, CellResult>();
  let planned: CellName[] | undefined;
  let scenarios: ScenarioSummary[] = [];
  let isInterrupted = false;
  let isCancelled = false;

  const onEvent = (event: WorkerEvent): void => {
    if (event.type === "planned") {
      planned = event.cells;
      progress.total = planned.length * repeat;
      if (planned.length > 0 && !request.plan.watch)
        progress.print(`Running ${counted(planned.length, "cell")}. ${cellDefinition}`);
    } else if (event.type === "finished") {
      const id = cellId(event.result);
      finished.set(id, repeat > 1 ? withRepeat(finished.get(id), event.result) : event.result);
      // A run that an edit has overtaken has no verdict worth a line.
      if (!isCancelled) progress.finish(event.result);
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

  function resultsWith(errors: string[]): Results {
    if (!planned) throw new RigError(`vitest could not load the scenarios: ${errors.join("\n")}`);
    const whyLost = isInterrupted ? interruptedReason : "The worker ended before this cell had a verdict.";
    const resultOf = (name: CellName): CellResult => {
      const result = finished.get(cellId(name));
      if (!result) return lostCell(name, whyLost);
      return (result.repeats?.runs ?? 1) < repeat ? withRepeat(result, lostCell(name, whyLost)) : result;
    };
    const cells = planned.map((name) => ({ ...resultOf(name), position: positionOf(name, scenarios) }));
    // A signal that comes after the last verdict shows in no cell.
    if (isInterrupted && !cells.some(({ verdict }) => verdict === "rig-error")) errors.push(interruptedReason);
    rememberWaits(cells);
    const { columns, shard, proxyProgram } = request.plan;
    return {
      formatVersion: 1,
      startedAt: startedAt.toISOString(),
      seconds: (Date.now() - startedAt.getTime()) / 1000,
      runs: [{ labels: columns.map(({ label }) => label), shard, proxyEngine: proxyProgram }],
      errors: errors.length > 0 ? errors : undefined,
      cells,
    };
  }

  const run = start(request, onEvent);
  return {
    interrupt() {
      if (!planned?.length) return false;
      isInterrupted = true;
      progress.print("Interrupted: removing the lab.");
      run.interrupt();
      return true;
    },
    cancel() {
      isCancelled = true;
      progress.print("An edit has overtaken this run, so it stops.");
      run.cancel();
    },
    ended: run.ended.finally(() => progress.end()).then((errors) => ({ results: resultsWith(errors), scenarios })),
  };
}

/** One whole run. `signalStatus` is set if a signal ended it. */
export async function runScenarios(request: Required<WorkerRequest>): Promise<RunEnd & { signalStatus?: number }> {
  const interrupts = catchInterrupts(() => {
    if (!run.interrupt()) process.exit(interrupts.status);
  });
  const run = followRun(request, launch);
  const end = await run.ended.finally(() => interrupts.release());
  return { ...end, signalStatus: interrupts.status };
}
