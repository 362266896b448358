// An error that nobody expected may quote anything, in its message, its stack or its causes.
import { messageOf } from "../../support/errors.js";
import { redactAnyLab } from "./redactor.js";

/** The error, its causes, and the errors that it gathers. */
function withCauses(error: unknown): unknown[] {
  const all = new Set([error]);
  for (const one of all) {
    if (one instanceof Error && one.cause !== undefined) all.add(one.cause);
    if (one instanceof AggregateError) for (const part of one.errors) all.add(part);
  }
  return [...all];
}

function framesOf({ stack = "", message }: Error): string[] {
  const afterMessage = stack.includes(message) ? stack.slice(stack.indexOf(message) + message.length) : stack;
  return afterMessage.split("\n").filter((line) => /^ +at /.test(line));
}

/**
 * An error with its stack and its causes, fit to be printed. A message may quote a piece of a customer's file that no
 * rule knows for a secret, so `withoutMessages` keeps only those of the operating system.
 */
export function describeCrash(crash: unknown, { withoutMessages = false } = {}): string {
  const describe = (error: unknown): string => {
    const isWithheld = withoutMessages && !(error instanceof Error && "syscall" in error);
    const message = isWithheld ? "The message is withheld, as it may quote your files." : messageOf(error);
    return error instanceof Error ? [`${error.name}: ${message}`, ...framesOf(error)].join("\n") : message;
  };
  try {
    return redactAnyLab(withCauses(crash).map(describe).join("\nCaused by: "));
  } catch {
    return "Something was thrown that cannot be shown as text.";
  }
}

/** A copy to hand to a test runner. It has no stack of its own, from which the runner would quote the source. */
export function redactedError(error: unknown): Error {
  return Object.assign(new Error(describeCrash(error)), { stack: "" });
}
