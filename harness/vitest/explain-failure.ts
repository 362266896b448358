import { messageOf } from "../errors.js";
import { describeStep } from "../evidence/describe-step.js";
import type { Step } from "../evidence/results.js";

/** Our matchers put this before the evidence of the step that they judged. */
const evidenceHeading = "\n\nStep: ";

function placeIn(path: string, error: unknown): string {
  const stack = (error instanceof Error && error.stack) || "";
  const frame = stack.split("\n").find((line) => /^\s+at /.test(line) && line.includes(path));
  const line = frame && /:(\d+):\d+\)?$/.exec(frame)?.[1];
  return line ? `Line ${line}: ` : "";
}

/** Why a scenario failed. An error from anything but our matchers gets the last step's evidence too. */
export function explainFailure(error: unknown, path: string, steps: readonly Step[]): string {
  const message = `${placeIn(path, error)}${messageOf(error)}`;
  const last = steps.at(-1);
  return last && !message.includes(evidenceHeading) ? `${message}\n\n${describeStep(last)}` : message;
}
