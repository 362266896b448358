import semver from "semver";
import { describeFault } from "../../proxy/config.js";
import { within } from "../deadline.js";
import type { LabImage } from "../engine/images/index.js";
import { messageOf, RigError, UsageError } from "../errors.js";
import { Redactor } from "../evidence/redaction.js";
import { redactCell } from "../evidence/redact-cell.js";
import { anyVersion, type CellResult } from "../evidence/results.js";
import type { Cell } from "../lab/cell.js";
import { Lab } from "../lab/lab.js";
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

/** Runs scenarios in cells of one rig, and turns whatever happens into a verdict. */
export class CellRunner {
  readonly workshop: Workshop;

  constructor(private readonly options: RunnerOptions) {
    this.workshop = new Workshop(options);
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
    return this.workshop.close();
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
    return this.workshop.withCell(async (cell) => {
      this.options.onOpen?.(planned, cell);
      const startedAt = performance.now();
      const lab = new Lab(cell, this.workshop, target);
      const judgement = await this.judge(planned, cell, async () => definition.body({ lab, containerd }));
      const seconds = Math.round(performance.now() - startedAt) / 1000;
      const judged = redactCell(
        { ...result, ...judgement, seconds, boots: cell.boots, steps: cell.steps, files: cell.files },
        cell.redactor,
      );
      if (judged.verdict !== "rig-error") await this.options.beforeClose?.(judged, cell);
      return judged;
    });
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
