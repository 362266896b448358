import { excerpt, lastLines } from "./excerpt.js";
import { withoutChatter } from "./journal.js";
import type { Step } from "./results.js";
import { describeSetting } from "./settings.js";
import { describeEvent } from "./traffic.js";

const shownEvents = 12;
const shownJournalLines = 10;

export function indent(text: string, prefix = "  "): string {
  return text.replace(/^(?=.)/gm, prefix);
}

/** A failure's kind, or the exit status of a command that just failed. Undefined for a success. */
export function nameFailure({ failure, exitStatus }: Pick<Step, "failure" | "exitStatus">): string | undefined {
  return failure === "unknown" && exitStatus ? `exit status ${exitStatus}` : (failure ?? undefined);
}

/** Such as "dial-timeout, via direct", or "exit status 3" for a step with no traffic. */
export function summarizeOutcome(step: Pick<Step, "failure" | "exitStatus" | "route">): string {
  const outcome = nameFailure(step) ?? "success";
  return step.route === "none" ? outcome : `${outcome}, via ${step.route}`;
}

export function nameStep({ action, subject, client }: Step): string {
  return `${action} ${excerpt(subject.replace(/\s+/g, " ").trim(), 100)}${client ? ` by ${client}` : ""}`;
}

/** All that someone needs to understand a step without running it again. */
export function describeStep(step: Step): string {
  const events = step.traffic.slice(-shownEvents).map(describeEvent);
  if (step.traffic.length > shownEvents) events.unshift(`(${step.traffic.length - shownEvents} earlier records)`);
  const sections = {
    "Raw error": step.ok ? "" : lastLines(step.message, 20),
    [`Route: ${step.route}`]: events.join("\n") || "The lab saw no traffic.",
    "Written against effective":
      step.settings.map(describeSetting).join("\n") || "No variable is written for the unit.",
    "Journal, last lines": lastLines(withoutChatter(step.journal), shownJournalLines) || "Nothing was logged.",
  };
  return [
    `Step: ${nameStep(step)}, on ${step.node}, ${step.seconds.toFixed(1)} s`,
    ...Object.entries(sections).flatMap(([title, body]) => (body ? `${title}\n${indent(body)}` : [])),
  ].join("\n");
}
