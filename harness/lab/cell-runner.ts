import { semver } from "../support/libraries.js";
import type { BuildListeners } from "../engine/images/catalog.js";
import type { LabImage } from "../engine/images/index.js";
import { messageOf, UsageError } from "../support/errors.js";
import { Watchdog } from "../support/watchdog.js";
import { Redactor } from "../formats/secrets/redactor.js";
import { redactCell } from "../evidence/redact-cell.js";
import { anyVersion, type Capture, type CellResult } from "../evidence/results.js";
import type { LabCapture } from "./capture.js";
import type { Containerd, PlannedCell } from "./definition.js";
import { ScenarioEnded } from "./endings.js";
import type { LabState } from "./lab-state.js";
import type { Lab } from "./lab.js";
import { catchLooseErrors, owningLooseErrors } from "./loose-errors.js";
import { Rig, type RigOptions } from "./rig.js";
import { judge, judgeLooseError, withLikelyCause, type FindCause, type Judgement } from "./verdict.js";

export interface RunnerOptions extends RigOptions, BuildListeners {
  findCause: FindCause;
  /** The results folder, if each cell's packets are to be saved there. */
  captureInto?: string;
  /** Gets each line of the commands' output as it comes, redacted and labelled with its cell and node. */
  onOutput?(line: string): void;
  /** Called as a cell starts. */
  onOpen?(planned: PlannedCell): void;
  /** Its lab stays open until this resolves. */
  beforeClose?(result: CellResult, state: LabState): Promise<void>;
  /** Replaces a pass that `run` has returned, when something that the scenario left behind fails later. */
  onOverturned(result: CellResult): void;
  /** Hears of an error that nothing caught and that no scenario started. */
  onErrorOutsideCells(error: unknown): void;
}

function containerdOf(label: string, { containerd: version = "" }: LabImage): Containerd {
  const satisfies = (range: string): boolean => {
    if (!semver().validRange(range)) throw new UsageError(`"${range}" is not a version range. Give one such as ">=2".`);
    // A build on the way to 2.2.0 behaves as 2.2.0, so its suffix is dropped.
    return semver().satisfies(semver().coerce(version) ?? "0.0.0", range);
  };
  return { label, version, satisfies };
}

/** The verdict under `scenario.fails`. A rig error and a skip say nothing of the scenario, so they stay. */
function inverted(judgement: Judgement): Judgement {
  const { verdict, reason } = judgement;
  if (verdict === "fail") return { verdict: "pass", reason: `It failed, as scenario.fails expects. ${reason}` };
  if (verdict !== "pass") return judgement;
  return { verdict: "fail", reason: 'It is marked with scenario.fails, but it passed. Take out ".fails".' };
}

/** Runs each cell of the matrix in a lab of its own, and gives its result. It needs no test runner. */
export class CellRunner {
  /** Its failure ends every cell, and leaves the rig sound. */
  readonly watchdog = new Watchdog();
  private readonly openLabs = new Set<Promise<void>>();
  private readonly stopCatching: () => void;
  private cellsAsked = 0;

  constructor(
    private readonly options: RunnerOptions,
    readonly rig = new Rig(options),
  ) {
    this.stopCatching = catchLooseErrors(options.onErrorOutsideCells);
  }

  /**
   * Cells start in the order of these calls, as far as their images are there, and the first one's are built first.
   * Throws only for a bad setting, which concerns the whole run.
   */
  async run(planned: PlannedCell): Promise<CellResult> {
    const blank = { containerd: null, systemd: null, seconds: 0, steps: [], files: [] };
    const result: CellResult = {
      ...planned.name,
      ...blank,
      about: planned.definition.options.about,
      verdict: "rig-error",
      rerun: planned.rerun,
    };
    if (planned.definition.skip) return { ...result, verdict: "skipped", reason: planned.definition.skip };
    const rank = this.cellsAsked++;
    if (rank === 0) this.rig.buildFirst(planned.column);
    try {
      return await this.runOnImage(planned, result, rank);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      return redactCell({ ...result, reason: messageOf(error) }, new Redactor());
    }
  }

  close(): Promise<void> {
    return this.rig.close().finally(this.stopCatching);
  }

  /** Ends in place of `close`, if the rig is to serve another runner. */
  async leaveRig(): Promise<void> {
    await Promise.allSettled(this.openLabs);
    this.stopCatching();
  }

  private async runOnImage(planned: PlannedCell, result: CellResult, rank: number): Promise<CellResult> {
    const { definition, column } = planned;
    const [image] = await this.watchdog.race(Promise.all([this.rig.image(column.image), this.rig.start()]));
    const containerd = containerdOf(column.label, image);
    result.containerd = column.label === anyVersion ? null : containerd.version;
    result.systemd = image.systemd ?? null;

    const { containerd: range = anyVersion } = definition.options;
    if (range !== anyVersion && !containerd.satisfies(range)) {
      return {
        ...result,
        verdict: "skipped",
        reason: `It applies to containerd ${range}, and this is ${containerd.version}.`,
      };
    }
    return this.runInLab(planned, containerd, result, rank);
  }

  private async runInLab(
    planned: PlannedCell,
    containerd: Containerd,
    blank: CellResult,
    rank: number,
  ): Promise<CellResult> {
    const { definition, column } = planned;
    let result = blank;
    let returned = false;
    let saving: Promise<Capture> | undefined;
    let onEnded: () => void;
    const ended = new Promise<void>((resolve) => (onEnded = resolve));
    const runScenario = async (lab: Lab, state: LabState): Promise<void> => {
      if (this.watchdog.error) throw this.watchdog.error;
      const stopListening = this.watchdog.onFailure((error) => state.watchdog.fail(error));
      state.watchdog.onFailure(stopListening);
      const { onOpen, onOutput, captureInto } = this.options;
      const { scenario, label } = planned.name;
      state.showOutput = onOutput && ((node, line) => onOutput(`${scenario} [${label}] ${node} | ${line}`));
      onOpen?.(planned);
      const capture = captureInto === undefined ? undefined : await this.startCapture(state, captureInto);
      const record = (outcome: Judgement & Pick<CellResult, "seconds">): void => {
        const { steps, files, redactor } = state;
        const { programs, bootSeconds: boots } = state.machines;
        result = redactCell({ ...blank, ...outcome, programs, boots, steps, files }, redactor);
      };
      let onLooseError: (error: unknown) => void;
      const looseError = new Promise<never>((_, reject) => (onLooseError = reject));
      const play = async (): Promise<void> =>
        owningLooseErrors(onLooseError, () => definition.body({ lab, containerd }));

      const startedAt = performance.now();
      const played = await judge(state, definition.path, Promise.race([looseError, play()]));
      // A scenario that closed its lab is mistaken, and whether the lab was sound is unknown.
      const judgement = definition.fails && !state.isClosed ? inverted(played) : played;
      const seconds = Math.round(performance.now() - startedAt) / 1000;
      record({ ...(await withLikelyCause(judgement, state, this.options.findCause)), seconds });
      // Closing the lab breaks off every call that is still under way, and one that nothing awaits then lands here.
      looseError.catch((error: unknown) => {
        if (judgement.verdict !== "pass") return;
        const late = judgeLooseError(error, definition.path, state);
        if (definition.fails && late.verdict === "fail") return;
        record({ ...late, seconds });
        if (returned) this.options.onOverturned({ ...result, captures: blank.captures });
      });
      // To wait here would give a step that the scenario left running the time to end, and so change the verdict.
      saving = capture?.save(planned.name);
      if (result.verdict !== "rig-error") await this.options.beforeClose?.(result, state);
      // The verdict waits for the lab's last checks, but for its nodes' removal only if that will break off a step.
      if (state.stepsUnderWay.size > 0) return;
      state.watchdog.onFailure((error) => error instanceof ScenarioEnded && setImmediate(onEnded));
    };
    const lab = this.rig.withLab(column, runScenario, rank);
    this.openLabs.add(lab);
    try {
      await Promise.race([lab, ended]);
    } finally {
      // A rig error as the lab closes is reported from the blank result, and keeps the capture too.
      if (saving) blank.captures = [await saving];
    }
    returned = true;
    return { ...result, captures: blank.captures };
  }

  private async startCapture(state: LabState, resultsFolder: string): Promise<LabCapture> {
    const { LabCapture } = await import("./capture.js");
    return LabCapture.start(state, this.rig.watchdog, resultsFolder);
  }
}
