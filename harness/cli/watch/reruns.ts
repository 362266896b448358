import { messageOf, RigError, UsageError } from "../../support/errors.js";
import { logText } from "../../evidence/log-text.js";
import type { Results } from "../../evidence/results.js";
import { VitestHost } from "../../vitest/launch.js";
import { ModuleInputs, type Inputs } from "../../vitest/module-inputs.js";
import type { RunPlan, WorkerEvent } from "../../vitest/run-messages.js";
import { displayPath } from "../../vitest/scenario-files.js";
import { noStamp, stampOf } from "../../vitest/stamps.js";
import { followRun, type FollowedRun } from "../run-scenarios.js";
import { HandedPaths } from "./handed-paths.js";
import { changedAmong, type FileRun } from "./latest-runs.js";

export interface RerunEnd {
  /** Absent if the run never came to its cells. If an edit overtook it, only the verdicts that still hold are in it. */
  results?: Results;
  /** A file that an edit kept from ending is absent. */
  fileRuns: Map<string, FileRun>;
}

/** Runs scenario files again and again in one thread, which it replaces when that can serve no more. */
export class Reruns {
  private readonly modules: ModuleInputs;
  private readonly handedPaths: HandedPaths;
  private host: VitestHost;
  private isSpent = false;
  private current?: FollowedRun;
  private isCancelled = false;

  constructor(
    private readonly plan: RunPlan,
    private readonly out: string,
  ) {
    this.modules = new ModuleInputs(out);
    this.handedPaths = new HandedPaths(out);
    this.host = this.newHost();
  }

  async run(files: string[]): Promise<RerunEnd> {
    const handed = new Map(files.map((file): [string, Inputs] => [file, new Map()]));
    const problems = new Map<string, string>();
    const stampsBefore = new Map(files.map((file) => [file, stampOf(file, this.out)]));
    const onEvent = (event: WorkerEvent): void => {
      if (event.type === "handed") handed.get(event.file)?.set(event.path, event.stamp);
      else if (event.type === "unloadable") problems.set(event.file, event.message);
      else if (event.type === "spent") {
        this.isSpent = true;
        if (event.reason) console.log(logText(event.reason));
      }
    };
    this.modules.forget();
    this.isCancelled = false;
    const startedAt = new Date().toISOString();
    this.current = followRun({ files, plan: { ...this.plan, watch: { out: this.out } } }, (request, follow) =>
      this.host.launch(request, (event) => [onEvent, follow].forEach((listener) => listener(event))),
    );
    const end = await this.current.ended.catch((error: unknown) => {
      if (!(error instanceof UsageError || error instanceof RigError)) throw error;
      for (const file of files) problems.set(file, messageOf(error));
    });
    this.current = undefined;

    const { cells: allCells = [], ...run } = end?.results ?? { formatVersion: 1, startedAt, seconds: 0 };
    const fileRuns = new Map<string, FileRun>();
    for (const [file, inputs] of this.modules.of(files)) {
      const cells = allCells.filter((cell) => cell.file === displayPath(file));
      if (this.isCancelled && cells.some(({ verdict }) => verdict === "rig-error")) continue;
      if (!inputs.has(file)) inputs.set(file, stampsBefore.get(file) ?? noStamp);
      for (const [path, stamp] of this.handedPaths.afterRun(file, handed.get(file) ?? [])) inputs.set(path, stamp);
      const scenarios = end?.scenarios.filter(({ path }) => path === file) ?? [];
      if (scenarios.length > 0 && !this.modules.loaded.has(file)) {
        throw new RigError(
          `vitest ran ${displayPath(file)} without reading it again. Run without --watch, and report this as a bug.`,
        );
      }
      fileRuns.set(file, { run, cells, scenarios, inputs, problem: problems.get(file) });
    }
    // Nothing says which file such an error is due to, so an edit of any runs them all again.
    if (!end || end.results.errors) {
      const inputs = new Map([...fileRuns.values()].flatMap((fileRun) => [...fileRun.inputs]));
      for (const fileRun of fileRuns.values()) fileRun.inputs = inputs;
    }
    if (!end || !this.isCancelled) return { results: end?.results, fileRuns };
    const holding = [...fileRuns.values()].filter(({ inputs }) => changedAmong(inputs, this.out).length === 0);
    return { results: { ...run, cells: holding.flatMap(({ cells }) => cells) }, fileRuns };
  }

  /** Ends the present run early if one of its modules has been edited. */
  cancelIfOvertaken(): void {
    if (!this.current || this.isCancelled || changedAmong(this.modules.loaded, this.out).length === 0) return;
    this.isCancelled = true;
    this.current.cancel();
  }

  interrupt(): void {
    if (this.current?.interrupt() === false) void this.host.abandon();
  }

  async replaceSpentThread(): Promise<void> {
    if (this.host.isAlive && !this.isSpent) return;
    await this.close();
    this.host = this.newHost();
    this.isSpent = false;
  }

  async close(): Promise<void> {
    for (const error of await this.host.close()) console.error(`pullrig: ${logText(error)}`);
  }

  private newHost(): VitestHost {
    return new VitestHost({ needsLab: true, isKept: true, plugins: this.modules.plugins });
  }
}
