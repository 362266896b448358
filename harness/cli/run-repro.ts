import { exitStatus, RigError } from "../support/errors.js";
import { needsNoDownload } from "../engine/images/index.js";
import { parseColumns, resolveColumns, type Column } from "../lab/columns.js";
import { Rig } from "../lab/rig.js";
import { logText } from "../evidence/log-text.js";
import { prepareCase, type Case } from "../diagnosis/case.js";
import { findingsOf } from "../diagnosis/find/index.js";
import type { Setup } from "../diagnosis/setup.js";
import { reproductionOf } from "../repro/conclude.js";
import type { Reproduction, VersionOutcome } from "../repro/outcome.js";
import { EarlyAnswer } from "../repro/output/early.js";
import { replacingAnswer } from "../repro/output/folder.js";
import { writeOutput } from "../repro/output/index.js";
import type { ReproFlags } from "../diagnosis/options.js";
import { reproduceOn } from "../repro/reproduce.js";
import { onOldestVersion, onOwnVersion } from "../repro/versions.js";
import { catchInterrupts } from "./interrupts.js";
import { withEngine } from "./with-engine.js";

interface Tried {
  known: Case;
  outcomes: VersionOutcome[];
  /** By label, why a version's image could not be built. */
  unbuilt: Map<string, string>;
}

const reproduces = (outcomes: VersionOutcome[]): boolean => outcomes.some(({ reproduced }) => reproduced);

async function tryColumns(
  rig: Rig,
  known: Case,
  columns: Column[],
  early: EarlyAnswer,
  likeliestFix?: Setup,
): Promise<Tried> {
  const unbuilt = new Map<string, string>();
  let finished = 0;
  async function outcomeOn(column: Column): Promise<VersionOutcome[]> {
    try {
      await rig.image(column.image);
    } catch (error) {
      if (!(error instanceof RigError) || rig.watchdog.error) throw error;
      unbuilt.set(column.label, error.message);
      return [];
    }
    const outcome = await reproduceOn(rig, column, known, {
      likeliestFix: column === columns.at(-1) ? likeliestFix : undefined,
      onWait: (expected) => early.tellFix(known, expected, "timeout"),
    });
    if (++finished + unbuilt.size < columns.length) early.tellFix(known, outcome, "versions");
    return [outcome];
  }
  // The newest version starts first, since its fix is the first to be told.
  const [perColumn] = await Promise.all([Promise.all(columns.toReversed().map(outcomeOn)), rig.start()]);
  return { known, outcomes: perColumn.flat().reverse(), unbuilt };
}

/** Returns the exit status. */
async function handOver(reproduction: Reproduction, folder: string): Promise<number> {
  console.log(await writeOutput(reproduction, folder));
  if (reproduction.verdict === "works") return exitStatus.ok;
  return reproduction.verdict === "cannot-tell" ? exitStatus.cannotTell : exitStatus.failed;
}

async function answer(paths: string[], flags: ReproFlags): Promise<number> {
  const onProgress = (line: string): void => console.error(logText(line));
  const prepared = await prepareCase(paths, flags);
  if (prepared.obstacle) return handOver(reproductionOf(prepared, []), flags.out);
  // A wrong version is refused before anything is told.
  parseColumns(prepared.versions);
  const findings = findingsOf(prepared);
  const early = new EarlyAnswer(console.error);
  early.tellFindings(prepared, findings);
  const { remedy, before } = findings[0] ?? {};
  const likeliestFix = remedy?.setup === before ? undefined : remedy?.setup;

  const first = await onOwnVersion(prepared, (label) => withEngine((engine) => needsNoDownload(engine, label)));
  const columns = await resolveColumns(first.versions, onProgress);

  const labels = columns.map(({ label }) => label).join(", ");
  const wait = first.networks.flat().some(({ network }) => network.egress === "drop")
    ? " The pull may wait 30 s for a real timeout."
    : "";
  onProgress(
    `Rebuilding the node${first.setup.runtime.name === "containerd" ? ` on containerd ${labels}` : ` for ${first.setup.runtime.name}`}.${wait}`,
  );
  const rig = new Rig({ onProgress });
  const interrupts = catchInterrupts(() => rig.watchdog.fail(new RigError("Interrupted.")));
  try {
    let { known, outcomes, unbuilt } = await tryColumns(rig, first, columns, early, likeliestFix);
    const oldest = outcomes.length > 0 && !reproduces(outcomes) && onOldestVersion(first);
    if (oldest) {
      onProgress("That version does not fail as the log shows. Trying the oldest one.");
      const second = await tryColumns(rig, oldest, await resolveColumns(oldest.versions, onProgress), early);
      if (reproduces(second.outcomes)) ({ known, outcomes, unbuilt } = second);
    }
    const gaps = [...unbuilt.keys()]
      .sort()
      .map((label) => `containerd ${label} could not be tried, as its image could not be built.`);
    const assumptions = [...known.assumptions, ...gaps];
    const reproduction = outcomes.length > 0 && reproductionOf({ ...known, assumptions }, outcomes);
    if (reproduction) early.end();
    const status = reproduction ? await handOver(reproduction, flags.out) : exitStatus.rigError;
    if (unbuilt.size > 0) throw new RigError([...gaps, ...new Set(unbuilt.values())].join("\n"));
    return status;
  } catch (error) {
    if (interrupts.status) return interrupts.status;
    throw error;
  } finally {
    await rig.close();
    interrupts.release();
  }
}

/** Returns the exit status. */
export function runRepro(paths: string[], flags: ReproFlags): Promise<number> {
  return replacingAnswer(flags.out, () => answer(paths, flags));
}
