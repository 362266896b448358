import { afterAll, test, vi, type TestContext } from "vitest";
import { RigError, UsageError } from "../support/errors.js";
import { printable } from "../evidence/printable.js";
import { proxyPrograms, type CellResult, type ProxyProgram } from "../evidence/results.js";
import { redactedError } from "../formats/secrets/crashes.js";
import { parseColumns } from "../lab/columns.js";
import type { CellRunner } from "../lab/cell-runner.js";
import type { ScenarioDefinition } from "../lab/definition.js";
import { explanationOf } from "../report/matrix.js";
import { withOwnExpect } from "./expect.js";
import { findCause } from "./likely-cause.js";
import { cellsOf } from "./matrix.js";
import { keepSnapshots } from "./snapshots.js";

let runner: Promise<CellRunner> | undefined;
let cellsRunning = 0;
/** What went wrong when no test was left to fail. It fails the file. */
const lateErrors: unknown[] = [];

function proxyProgramSetting(): ProxyProgram {
  const name = process.env.PULLRIG_PROXY_ENGINE || "pullrig";
  const program = proxyPrograms.find((known) => known === name);
  if (program) return program;
  throw new UsageError(`PULLRIG_PROXY_ENGINE is ${JSON.stringify(name)}. Set it to ${proxyPrograms.join(" or ")}.`);
}

async function startRunner(proxyProgram: ProxyProgram): Promise<CellRunner> {
  const { CellRunner } = await import("../lab/cell-runner.js");
  return new CellRunner({
    findCause,
    proxyProgram,
    onProgress: (line) => process.stderr.write(`pullrig: ${line}\n`),
    onOutput:
      process.env.PULLRIG_SHOW_OUTPUT === "1" ? (line) => process.stderr.write(`${printable(line)}\n`) : undefined,
    onOverturned: ({ scenario, label, reason }) =>
      lateErrors.push(new Error(printable(`${scenario} [${label}] failed after its end. ${reason}`))),
    onErrorOutsideCells: (error) => lateErrors.push(redactedError(error)),
  });
}

async function closeRunnerIfIdle(): Promise<void> {
  const idle = cellsRunning === 0 ? runner : undefined;
  if (!idle) return;
  runner = undefined;
  await (await idle).close();
  if (lateErrors.length > 0) throw new AggregateError(lateErrors.splice(0));
}

/** Gives the cell's verdict to the vitest test that stands for it. */
export function concludeTest(cell: CellResult, context: TestContext): void {
  const { verdict, reason = "" } = cell;
  if (verdict === "skipped") context.skip(reason);
  if (verdict === "pass") return;
  const message = printable(explanationOf(cell));
  throw verdict === "rig-error" ? new RigError(message) : new Error(message);
}

/** Under plain vitest, the scenarios of a file share one rig, which starts with the first of them. */
export function registerStandalone(definition: ScenarioDefinition): void {
  const proxyProgram = proxyProgramSetting();
  // The rig decides how many labs are open. This holds for one file, so a project's other tests keep their limit.
  vi.setConfig({ maxConcurrency: Number.MAX_SAFE_INTEGER });
  const { only, skip, name, path } = definition;
  // The harness keeps its own deadlines. It also applies `fails`, since vitest would let a rig error pass.
  const options = { timeout: 0, only, skip: skip !== undefined };
  for (const cell of cellsOf(definition, parseColumns(process.env.PULLRIG_CONTAINERD || undefined), proxyProgram)) {
    test.concurrent(`${cell.name.scenario} [${cell.name.label}]`, options, async (context) => {
      cellsRunning++;
      runner ??= startRunner(proxyProgram);
      const result = await runner
        .then((started) => started.run(withOwnExpect(cell, context)))
        .finally(() => cellsRunning--);
      concludeTest(result, context);
    });
  }
  afterAll(closeRunnerIfIdle, 0);
  afterAll(() => keepSnapshots(path, (key) => key.includes(`${name} [`)));
}
