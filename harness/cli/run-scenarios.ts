import { cellId, type CellName, type CellResult, type Results } from "../evidence/results.js";
import { Progress } from "../report/progress.js";
import { launch } from "../vitest/launch.js";
import type { WorkerEvent, WorkerRequest } from "../vitest/run-messages.js";
import { catchInterrupts } from "./interrupts.js";

export interface RunEnd {
  results: Results;
  /** Errors that belong to no cell. */
  strayErrors: string[];
  /** Set if a signal ended the run. */
  signalStatus?: number;
}

function lostCell(name: CellName): CellResult {
  const reason = "The worker ended before this cell had a verdict.";
  return { ...name, containerd: null, systemd: null, verdict: "rig-error", reason, seconds: 0, steps: [], files: [] };
}

/** Runs the cells with live progress, and gives a result for every one that was planned, however the run ends. */
export async function runScenarios(request: WorkerRequest): Promise<RunEnd> {
  const startedAt = new Date();
  const progress = new Progress();
  const finished = new Map<string, CellResult>();
  let planned: CellName[] = [];

  const onEvent = (event: WorkerEvent): void => {
    if (event.type === "planned") {
      planned = event.cells;
      progress.total = planned.length;
    } else if (event.type === "finished") {
      finished.set(cellId(event.result), event.result);
      progress.finish(event.result);
    } else if (event.type === "started") progress.start(event.cell);
    else if (event.type === "progress") progress.print(event.line);
    else if (event.type === "log") progress.print(event.text);
  };
  const interrupts = catchInterrupts(() => {
    // Until there is a plan, nothing has been started.
    if (planned.length === 0) process.exit(interrupts.status);
    progress.print("Interrupted: removing the lab.");
    run.send({ type: "interrupt" });
  });
  const run = launch(request, onEvent);
  const strayErrors = await run.ended.finally(() => {
    progress.end();
    interrupts.release();
  });

  const cells = planned.map((name) => finished.get(cellId(name)) ?? lostCell(name));
  const seconds = (Date.now() - startedAt.getTime()) / 1000;
  return {
    results: { formatVersion: 1, startedAt: startedAt.toISOString(), seconds, cells },
    strayErrors,
    signalStatus: interrupts.status,
  };
}
