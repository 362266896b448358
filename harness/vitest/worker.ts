import { Console } from "node:console";
import { Writable } from "node:stream";
import { afterAll, inject, test } from "vitest";
import { messageOf, RigError, UsageError } from "../support/errors.js";
import { hearingLocalPaths } from "../support/local-path.js";
import { redactedError } from "../formats/secrets/crashes.js";
import { redactAnyLab } from "../formats/secrets/redactor.js";
import type { CellResult } from "../evidence/results.js";
import type { RunnerOptions } from "../lab/cell-runner.js";
import type { LabState } from "../lab/lab-state.js";
import type { PlannedCell, ScenarioDefinition } from "../lab/definition.js";
import { withOwnExpect } from "./expect.js";
import { vitestConfig } from "./internals.js";
import { findCause } from "./likely-cause.js";
import { cellsOf } from "./matrix.js";
import { interruptedReason, type RunPlan, type WorkerRequest } from "./run-messages.js";
import { displayPath } from "./scenario-files.js";
import { collectScenarios } from "./scenario.js";
import { startingOrder } from "./schedule.js";
import { isSelected, selectScenarios } from "./selection.js";
import { inShard } from "./shard.js";
import { openSnapshots, saveSnapshots, snapshotFileOf } from "./snapshots.js";
import { stampOf } from "./stamps.js";
import { concludeTest } from "./standalone.js";
import { onCommand, send } from "./worker-channel.js";

type Load = (path: string) => Promise<unknown>;

/** How many runs this thread has begun. */
let runsBegun = 0;

/** What a scenario logs may hold the secrets of any cell. */
function redactConsole(): void {
  const write = (chunk: Buffer, _encoding: string, done: () => void): void => {
    send({ type: "log", text: redactAnyLab(chunk.toString().trimEnd()) });
    done();
  };
  globalThis.console = new Console(new Writable({ write }));
}

async function loadAll({ files, plan }: WorkerRequest, load: Load): Promise<ScenarioDefinition[]> {
  const definitions: ScenarioDefinition[] = [];
  const problems: string[] = [];
  for (const file of files) {
    send({ type: "loading", file });
    try {
      definitions.push(...(await collectScenarios(file, load)));
    } catch (error) {
      const message = `${displayPath(file)} could not be loaded: ${messageOf(error)}`;
      if (plan?.watch) send({ type: "unloadable", file, message: redactAnyLab(message) });
      else problems.push(message);
    }
  }
  if (problems.length > 0) throw new UsageError(problems.join("\n"));
  return definitions;
}

function refuse(error: unknown): never {
  if (error instanceof UsageError) send({ type: "refused", message: redactAnyLab(error.message) });
  throw redactedError(error);
}

async function holdOpen(result: CellResult, state: LabState): Promise<void> {
  const { network, published, watchdog } = state;
  const machines = state.machines.booted;
  await Promise.allSettled(machines.map((machine) => machine.daemonStarted()));
  const nodes = network.nodes.flatMap(({ name }) => {
    const machine = machines.find((booted) => booted.name === name);
    return machine ? { name, containerId: machine.containerId } : [];
  });
  send({ type: "held", cell: { result, nodes, images: [...published.keys()], proxyUrl: state.proxyUrl() } });
  return new Promise((resolve) => watchdog.onFailure(() => resolve()));
}

/** The same cell, which reports each file or folder that its scenario hands to the lab. */
function reportingPaths(cell: PlannedCell, out: string): PlannedCell {
  const { path: file, body } = cell.definition;
  const report = (path: string): void => send({ type: "handed", file, path, stamp: stampOf(path, out) });
  return {
    ...cell,
    definition: { ...cell.definition, body: (context) => hearingLocalPaths(report, () => body(context)) },
  };
}

function refuseOnlyInCi(definitions: ScenarioDefinition[]): void {
  const marked = definitions.find(({ only }) => only);
  if (!marked || vitestConfig().allowOnly) return;
  throw new UsageError(
    `${displayPath(marked.path)} has scenario.only on "${marked.name}", which would keep CI from running the file's other scenarios. Take out ".only".`,
  );
}

async function registerCells(definitions: ScenarioDefinition[], plan: RunPlan): Promise<void> {
  refuseOnlyInCi(definitions);
  const { watch } = plan;
  // A rerun loads only some files, and a filter may be meant for another.
  const chosen = watch ? definitions.filter((one) => isSelected(one, plan)) : selectScenarios(definitions, plan);
  const cells = chosen
    .flatMap((definition) => cellsOf(definition, plan.columns, plan.proxyProgram))
    .filter(({ name }) => inShard(name, plan.shard));
  if (cells.length === 0) return send({ type: "planned", cells: [] });
  const { repeat = 1 } = plan;
  const paths = new Set(cells.map(({ definition }) => definition.path));
  await Promise.all([...paths].map((path) => openSnapshots(path, repeat)));
  const { CellRunner } = await import("../lab/cell-runner.js");
  const ownRun = runsBegun;
  const options: RunnerOptions = {
    findCause,
    concurrency: plan.concurrency,
    proxyProgram: plan.proxyProgram,
    captureInto: plan.captureInto,
    onProgress: (line) => send({ type: "progress", line }),
    onImagesLeft: (count) => send({ type: "images left", count }),
    onOutput: plan.showOutput ? (text) => send({ type: "log", text }) : undefined,
    beforeClose: plan.hold ? holdOpen : undefined,
    onOverturned(result) {
      // A later run has its own verdict for the cell.
      if (runsBegun === ownRun) send({ type: "overturned", result });
    },
    onErrorOutsideCells: (error) => send({ type: "error", message: redactAnyLab(messageOf(error)) }),
    onOpen: ({ name }) => send({ type: "started", cell: name }),
  };
  const kept = watch && (await import("./kept-thread.js"));
  const runner = new CellRunner(options, await kept?.keptRig(options));
  onCommand(({ type }) => (type === "cancel" ? runner : runner.rig).watchdog.fail(new RigError(interruptedReason)));
  send({ type: "rig", runId: runner.rig.runId });
  send({ type: "planned", cells: cells.map(({ name }) => name) });

  const ordered = startingOrder(cells);
  const runs = Array.from({ length: repeat }, (_, round) => ordered.map((planned) => ({ planned, round })));
  for (const { planned, round } of runs.flat()) {
    test.concurrent(`${planned.name.scenario} [${planned.name.label}]`, { timeout: 0 }, async (context) => {
      const cell = withOwnExpect(planned, context, snapshotFileOf(planned.definition.path, round));
      const result = await runner.run(watch ? reportingPaths(cell, watch.out) : cell).catch(refuse);
      send({ type: "finished", result });
      concludeTest(result, context);
    });
  }
  afterAll(async () => {
    try {
      for (const path of paths) {
        const line = await saveSnapshots(path);
        if (line) send({ type: "progress", line });
      }
    } finally {
      if (kept && !runner.rig.watchdog.error) await runner.leaveRig();
      else await runner.close().finally(() => send({ type: "rig" }));
    }
  }, 0);
}

export async function defineRun(load: Load): Promise<void> {
  const request = inject("pullrig");
  runsBegun++;
  redactConsole();
  const definitions = await loadAll(request, load).catch(refuse);
  send({ type: "loaded", scenarios: definitions.map(({ path, name, options }) => ({ path, name, options })) });
  if (request.plan) await registerCells(definitions, request.plan).catch(refuse);
}
