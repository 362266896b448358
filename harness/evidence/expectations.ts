// What the matchers ask of an outcome. Each check gives what was expected and what happened, in words.
import { types } from "node:util";
import { requireKnownOptions, requireOneOf, UsageError } from "../support/errors.js";
import { describeRoute, summarizeOutcome } from "./outcome-words.js";
import { failureKinds, widerKinds, type FailureKind } from "./failure-kinds.js";
import type { Step } from "./results.js";
import { complaintsAbout } from "./settings.js";
import { routes, type Route } from "./traffic.js";

export interface Check {
  met: boolean;
  expected: string;
  happened: string;
}

export interface OutcomeOptions {
  via?: Route;
  /** A part of the real program's output, or a pattern for it. */
  message?: string | RegExp;
}

const sandboxAdvice = "The runtime has the pause image. If only that matters, call node.sandbox({ imageOnly: true }).";

/** `failure` is null to ask for success. */
export function checkOutcome(step: Step, failure: FailureKind | null, options: OutcomeOptions): Check {
  requireKnownOptions(failure === null ? "toSucceed()" : "toFailWith()", options, ["via", "message"]);
  const { via, message } = options;
  if (failure !== null) requireOneOf("failure kind", failure, failureKinds);
  if (via !== undefined) requireOneOf("route", via, routes);
  if (message !== undefined && !(typeof message === "string" ? message : types.isRegExp(message)))
    throw new UsageError('"message" must be some text or a regular expression. Any output contains an empty one.');

  const said =
    typeof message === "string" ? step.message.includes(message) : !message || step.message.search(message) >= 0;
  const isOfKind = step.failure === failure || (step.failure !== null && widerKinds[step.failure] === failure);
  const wording = typeof message === "string" ? `contains "${message}"` : `matches ${message}`;
  const expected = [failure ?? "success", via && describeRoute(via), message && `with output that ${wording}`];
  const happened = [
    summarizeOutcome(step),
    via && step.route === "none" && describeRoute("none"),
    !said && "with other output",
  ];
  return {
    met: isOfKind && (via === undefined || step.route === via) && said,
    expected: expected.filter(Boolean).join(", "),
    happened:
      happened.filter(Boolean).join(", ") + (step.failure === "sandbox-not-started" ? `. ${sandboxAdvice}` : ""),
  };
}

/** A step that was ended at its deadline might yet have succeeded, so it does not count. */
export function checkAnyFailure(step: Step): Check {
  const met = !step.ok && step.failure !== "deadline";
  return { met, expected: "a failure before the deadline", happened: summarizeOutcome(step) };
}

function objectionsToSilence(step: Step, names: readonly string[]): string[] {
  const settings = step.settings.filter(({ name }) => names.includes(name));
  const objections = names.flatMap((name) => {
    const status = settings.find((setting) => setting.name === name)?.status;
    if (status === undefined) return `${name} is not set in the systemd unit's files`;
    return status === "in-effect" ? `${name} is in effect` : [];
  });
  if (names.length === 0) objections.push("the systemd unit's files set no environment variable");
  if (!step.ok || settings.some(({ status }) => status === "not-running")) objections.push("the unit is not running");
  return [...objections, ...complaintsAbout(settings, step.journal).map((line) => `systemd logged: ${line}`)];
}

/** With no names, it asks this of every variable that is written for the unit. */
export function checkSilentlyIgnored(step: Step, variables: readonly string[]): Check {
  const names = variables.length > 0 ? variables : step.settings.map(({ name }) => name);
  const objections = objectionsToSilence(step, names);
  return {
    met: objections.length === 0,
    expected: `${names.join(", ") || "environment variables"} set in the systemd unit's files but not in effect, with the unit active and no warning from systemd`,
    happened: objections.join("; ") || "exactly that",
  };
}
