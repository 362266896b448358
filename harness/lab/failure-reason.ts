// A failure's reason. Its first paragraph says what went wrong, and the evidence of the steps follows.
import { messageOf } from "../support/errors.js";
import { withComparison } from "../evidence/comparison.js";
import { describeStep } from "../evidence/describe-step.js";
import { listed } from "../evidence/listed.js";
import { maskStep } from "../evidence/redact-cell.js";
import type { CellResult, Step } from "../evidence/results.js";
import type { LabState } from "./lab-state.js";

type Scene = Pick<LabState, "steps" | "redactor" | "network">;

/** An error about a step has this before the step's evidence. */
export const stepHeading = "\n\nStep: ";
/** Any other error gets the evidence of the last step, which may have gone just as the scenario expects. */
export const lastStepHeading = "\n\nLast step: ";

function lineIn(path: string, error: unknown): number | undefined {
  const stack = (error instanceof Error && error.stack) || "";
  const frame = stack.split("\n").find((line) => /^\s+at /.test(line) && line.includes(path));
  const line = frame && /:(\d+):\d+\)?$/.exec(frame)?.[1];
  return line ? Number(line) : undefined;
}

/** Several soft assertions fail as one AggregateError. */
function partsOf(error: unknown): unknown[] {
  return error instanceof AggregateError && error.errors.length > 0 ? error.errors.flatMap(partsOf) : [error];
}

/** Names that a failed step looked up in vain, and not because the scenario made their look-ups fail. */
function unpublishedNote({ ok, traffic }: Step, { network }: Scene): string[] {
  const known = new Set([network.hosts, network.nodes, network.proxies, network.dns].flat().map(({ name }) => name));
  const missed = traffic.filter(({ seenBy, answer }) => seenBy === "dns" && answer === "NXDOMAIN");
  const hosts = new Set(missed.map(({ host }) => host).filter((host) => !known.has(host) && !host.endsWith(".arpa")));
  if (ok || hosts.size === 0) return [];
  return [
    `The scenario never published ${listed([...hosts])}, and the lab reaches no real host. Check the spelling, or add what is missing with lab.publish() or lab.site().`,
  ];
}

function explainPart(error: unknown, path: string, scene: Scene): { lead: string; line?: number; step?: Step } {
  const message = messageOf(error);
  const step = message.includes(stepHeading)
    ? scene.steps.findLast((one) => message.includes(describeStep(one)))
    : undefined;
  const said = step ? message.replace(`\n\n${describeStep(step)}`, "") : message;
  const line = lineIn(path, error);
  const compared = withComparison(said, error, (text) => scene.redactor.redact(text));
  const lead = [`${line ? `Line ${line}: ` : ""}${compared}`, ...(step ? unpublishedNote(step, scene) : [])].join("\n");
  return { lead, line, step };
}

/** Why a scenario failed, and where. `path` is its file. */
export function explainFailure(error: unknown, path: string, scene: Scene): Pick<CellResult, "reason" | "brokeAt"> {
  const parts = partsOf(error).map((part) => explainPart(part, path, scene));
  const lead = parts.map((part) => part.lead).join("\n");
  // The evidence is drawn again from the masked step, since a cut could part a secret from what marks it as one.
  const evidenceOf = (step: Step, title?: string): string => describeStep(maskStep(step, scene.redactor), title);
  const evidence = [...new Set(parts.flatMap(({ step }) => step ?? []))].map((step) => evidenceOf(step));
  const last = scene.steps.at(-1);
  if (last && evidence.length === 0 && !lead.includes(stepHeading)) {
    evidence.push([evidenceOf(last, "Last step"), ...unpublishedNote(last, scene)].join("\n"));
  }
  const { line, step } = parts[0]!;
  return { reason: [lead, ...evidence].join("\n\n"), brokeAt: { line, step: step && scene.steps.indexOf(step) } };
}
