import { exitStatus, RigError } from "../errors.js";
import { resolveTargets } from "../lab/targets.js";
import { Workshop } from "../lab/workshop.js";
import { logText } from "../report/log-text.js";
import { clearOutput, handOver } from "../repro/handover/index.js";
import type { ReproFlags } from "../repro/options.js";
import { prepareCase, reproduceOn } from "../repro/reproduce.js";
import { catchInterrupts } from "./interrupts.js";

/** Returns the exit status. */
export async function runRepro(paths: string[], flags: ReproFlags): Promise<number> {
  const onProgress = (line: string): void => console.error(logText(line));
  await clearOutput(flags.out);
  const known = await prepareCase(paths, flags);
  const targets = await resolveTargets(known.versions, onProgress);

  const labels = targets.map(({ label }) => label).join(", ");
  const wait = known.setup.network.egress === "drop" ? " A real time-out takes 30 s." : "";
  onProgress(`Rebuilding the node on containerd ${labels}.${wait}`);
  const workshop = new Workshop({ onProgress });
  const interrupts = catchInterrupts(() => workshop.watchdog.fail(new RigError("Interrupted.")));
  try {
    const findings = await Promise.all(targets.map((target) => reproduceOn(workshop, target, known)));
    console.log(await handOver({ ...known, findings }, flags.out));
    return findings.some(({ reproduced }) => reproduced) ? exitStatus.failed : exitStatus.ok;
  } catch (error) {
    if (interrupts.status) return interrupts.status;
    throw error;
  } finally {
    await workshop.close();
    interrupts.release();
  }
}
