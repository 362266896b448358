import semver from "semver";
import { describeFault } from "../../proxy/config.js";
import { within } from "../deadline.js";
import type { LabImage } from "../engine/images/index.js";
import { messageOf, RigError, UsageError } from "../errors.js";
import { Redactor } from "../formats/secrets/redactor.js";
import { redactCell } from "../evidence/redact-cell.js";
import { anyVersion, type CellResult } from "../evidence/results.js";
import { ScenarioEnded, type Cell } from "../lab/cell.js";
import { Lab } from "../lab/lab.js";
import { catchLooseErrors, owningLooseErrors } from "../lab/loose-errors.js";
import { Workshop, type WorkshopOptions } from "../lab/workshop.js";
import type { Containerd } from "./definition.js";
import { explainFailure } from "./explain-failure.js";
import { rerunCommand, type PlannedCell } from "./matrix.js";

const scenarioSeconds = 30 * 60;

type Judgement = Pick<CellResult, "verdict" | "reason">;

export interface RunnerOptions extends WorkshopOptions {
  /** Called as a cell starts. */
  onOpen?(planned: PlannedCell, cell: Cell): void;
  /** The cell stays open until this resolves. */
  beforeClose?(result: CellResult, cell: Cell): Promise<void>;
  /** Replaces a pass that `run` has returned, when something that the scenario left behind fails later. */
  onOverturned(result: CellResult): void;
  /** Hears of an error that nothing caught and that no scenario started. */
  onErrorOutsideCells(error: unknown): void;
}

function containerdOf(label: string, { containerd: version = "" }: LabImage): Containerd {
  const satisfies = (range: string): boolean => {
    if (!semver.validRange(range)) throw new UsageError(`"${range}" is not a version range. Give one such as ">=2".`);
    // A build on the way to 2.2.0 behaves as 2.2.0, so its suffix is dropped.
    return semver.satisfies(semver.coerce(version) ?? "0.0.0", range);
  };
  return { label, version, satisfies };
}

/** A scenario whose fault never fired has not tested what it claims to. */
async function requireFaultsFired(cell: Cell): Promise<void> {
  const hits = cell.faults.length > 0 ? await cell.faultHits() : {};
  const idle = cell.faults.filter(({ id }) => !hits[id]).map(describeFault);
  if (idle.length === 0) return;
  throw new Error(
    `A fault never fired: ${idle.join("; ")}. Check that the pull goes through the proxy, and that a fault on a method, path or header has lab.proxy.intercept().`,
  );
}

function judgeLooseError(error: unknown, path: string, { steps }: Cell): Judgement {
  if (error instanceof ScenarioEnded) return { verdict: "fail", reason: error.message };
  if (error instanceof RigError) return { verdict: "rig-error", reason: error.message };
  return { verdict: "fail", reason: `The scenario did not await this. ${explainFailure(error, path, steps)}` };
}

/** Runs scenarios in cells of one rig, and turns whatever happens into a verdict. */
export class CellRunner {
  readonly workshop: Workshop;
  private readonly stopCatching: () => void;

  constructor(private readonly options: RunnerOptions) {
    this.workshop = new Workshop(options);
    this.stopCatching = catchLooseErrors(options.onErrorOutsideCells);
  }

  /** Throws only for a bad setting, which concerns the whole run. */
  async run(planned: PlannedCell): Promise<CellResult> {
    const blank = { containerd: null, systemd: null, seconds: 0, steps: [], files: [] };
    const result: CellResult = {
      ...planned.name,
      ...blank,
      about: planned.definition.options.about,
      verdict: "rig-error",
      rerun: rerunCommand(planned, this.options.proxyEngine),
    };
    try {
      return await this.runOnImage(planned, result);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      return redactCell({ ...result, reason: messageOf(error) }, new Redactor());
    }
  }

  close(): Promise<void> {
    return this.workshop.close().finally(this.stopCatching);
  }

  private async runOnImage(planned: PlannedCell, result: CellResult): Promise<CellResult> {
    const { definition, target } = planned;
    const [image] = await Promise.all([this.workshop.image(target.image), this.workshop.rig()]);
    const containerd = containerdOf(target.label, image);
    result.containerd = target.label === anyVersion ? null : containerd.version;
    result.systemd = image.systemd ?? null;

    const { containerd: range = anyVersion } = definition.options;
    if (range !== anyVersion && !containerd.satisfies(range)) {
      return {
        ...result,
        verdict: "skipped",
        reason: `It applies to containerd ${range}, and this is ${containerd.version}.`,
      };
    }
    return this.runInCell(planned, containerd, result);
  }

  private async runInCell(planned: PlannedCell, containerd: Containerd, blank: CellResult): Promise<CellResult> {
    const { definition, target } = planned;
    let result = blank;
    let returned = false;
    await this.workshop.withCell(async (cell) => {
      this.options.onOpen?.(planned, cell);
      const record = (outcome: Judgement & Pick<CellResult, "seconds">): void => {
        const { boots, steps, files, redactor } = cell;
        result = redactCell({ ...blank, ...outcome, boots, steps, files }, redactor);
      };
      let onLooseError: (error: unknown) => void;
      const looseError = new Promise<never>((_, reject) => (onLooseError = reject));
      const context = { lab: new Lab(cell, this.workshop, target), containerd };
      const play = async (): Promise<void> => owningLooseErrors(onLooseError, () => definition.body(context));

      const startedAt = performance.now();
      const judgement = await this.judge(planned, cell, () => Promise.race([looseError, play()]));
      const seconds = Math.round(performance.now() - startedAt) / 1000;
      record({ ...judgement, seconds });
      // Closing the cell breaks off every call that is still under way, and one that nothing awaits then lands here.
      looseError.catch((error: unknown) => {
        if (judgement.verdict !== "pass") return;
        record({ ...judgeLooseError(error, definition.path, cell), seconds });
        if (returned) this.options.onOverturned(result);
      });
      if (result.verdict !== "rig-error") await this.options.beforeClose?.(result, cell);
    });
    returned = true;
    return result;
  }

  private async judge({ definition }: PlannedCell, cell: Cell, play: () => Promise<void>): Promise<Judgement> {
    try {
      await within(scenarioSeconds, "the scenario to end", cell.watchdog.race(play()));
      await cell.settled();
      await requireFaultsFired(cell);
      if (cell.watchdog.error || cell.skipReason) throw new Error("The scenario caught what should have ended it.");
      return { verdict: "pass" };
    } catch (error) {
      const broken = cell.watchdog.error ?? (error instanceof RigError ? error : undefined);
      if (broken) return { verdict: "rig-error", reason: broken.message };
      if (cell.skipReason) return { verdict: "skipped", reason: cell.skipReason };
      return { verdict: "fail", reason: explainFailure(error, definition.path, cell.steps) };
    }
  }
}
