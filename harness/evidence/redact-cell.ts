import { abridge } from "./abridge.js";
import { withoutChatter } from "./journal.js";
import type { Redactor } from "../formats/secrets/redactor.js";
import type { CellResult, Step } from "./results.js";

// Fields with a fixed vocabulary, and names that were redacted when they were defined. A password may well be "proxy".
const notFreeText = new Set(
  "file scenario label containerd systemd verdict rerun action client as failure route seenBy from status".split(" "),
);

/** What results keep of a step's output, and of its journal. */
const keptRoom = { lines: Infinity, characters: 16 * 1024 };

export function maskStep(step: Step, redactor: Redactor): Step {
  return redactor.redactAll({ ...step, journal: withoutChatter(step.journal) }, notFreeText);
}

/** Long outputs are cut after they are masked, since half a secret would not be known for one. */
export function redactStep(step: Step, redactor: Redactor): Step {
  const masked = maskStep(step, redactor);
  return { ...masked, message: abridge(masked.message, keptRoom), journal: abridge(masked.journal, keptRoom) };
}

/** Every result passes here before it leaves the harness. */
export function redactCell(cell: CellResult, redactor: Redactor): CellResult {
  // Only the lines that `set -x` prints can show a secret that a script has read or worked out.
  for (const { message } of cell.steps) redactor.learnFrom(message.match(/^\++ .*/gm)?.join("\n") ?? "");
  const steps = cell.steps.map((step) => redactStep(step, redactor));
  const programs = cell.programs?.map(({ name, version, ...rest }) => ({
    name,
    version,
    ...redactor.redactAll(rest, notFreeText),
  }));
  return { ...redactor.redactAll({ ...cell, steps: [] }, notFreeText), steps, programs };
}
