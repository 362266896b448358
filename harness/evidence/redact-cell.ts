import { keepEnd } from "./excerpt.js";
import { withoutChatter } from "./journal.js";
import type { Redactor } from "../formats/secrets/redactor.js";
import type { CellResult } from "./results.js";

// Fields with a fixed vocabulary, and names that were redacted when they were defined. A password may well be "proxy".
const notFreeText = new Set(
  "file scenario label containerd systemd verdict rerun action client failure route seenBy from status".split(" "),
);

/** Every result passes here before it leaves the harness. */
export function redactCell(cell: CellResult, redactor: Redactor): CellResult {
  const steps = cell.steps.map((step) => ({
    ...step,
    message: keepEnd(redactor.redact(step.message)),
    journal: keepEnd(redactor.redact(withoutChatter(step.journal))),
  }));
  return redactor.redactAll({ ...cell, steps }, notFreeText);
}
