import { expect } from "vitest";
import { UsageError } from "../support/errors.js";
import { describeStep } from "../evidence/describe-step.js";
import {
  checkAnyFailure,
  checkOutcome,
  checkSilentlyIgnored,
  type Check,
  type OutcomeOptions,
} from "../evidence/expectations.js";
import type { FailureKind } from "../evidence/failure-kinds.js";
import type { Step } from "../evidence/results.js";

declare module "vitest" {
  // vitest 4 and 5 give it different type parameters, and only a declaration with none merges with both.
  interface Matchers {
    /** The step worked, and its traffic took the given route. */
    toSucceed(options?: OutcomeOptions): void;
    /** The step failed in this way, and its traffic took the given route. */
    toFailWith(kind: FailureKind, options?: OutcomeOptions): void;
    /** After a restart: these variables are written, are not in effect, the unit is active, and nothing was logged. */
    toBeSilentlyIgnored(...variables: string[]): void;
  }
}

function asStep(received: unknown): Step {
  if (received instanceof Promise) throw new UsageError("expect() got a promise. Put `await` before the call.");
  if (typeof received === "object" && received !== null && "route" in received) return received as Step;
  throw new UsageError("This matcher needs the outcome of node.pull(), sandbox(), restart() or run().");
}

/** "Anything but a success via the proxy" would be met by every failure, and by a mixed route too. */
function refuseNegation(): never {
  throw new UsageError(
    "With .not, almost any outcome would pass. Say what should happen, with toSucceed({ via }) or toFailWith(kind), " +
      "or use a plain .not.toSucceed() for any failure.",
  );
}

function matcher<Args extends unknown[]>(
  check: (step: Step, ...args: Args) => Check,
  checkNegated: (step: Step, ...args: Args) => Check = refuseNegation,
) {
  return function (this: { isNot: boolean }, received: unknown, ...args: Args): { pass: boolean; message(): string } {
    const step = asStep(received);
    const { met, expected, happened } = (this.isNot ? checkNegated : check)(step, ...args);
    const lines = ["The step did not end as the scenario expects.", `Expected: ${expected}`, `Happened: ${happened}`];
    return { pass: this.isNot ? !met : met, message: () => `${lines.join("\n")}\n\n${describeStep(step)}` };
  };
}

expect.extend({
  toSucceed: matcher<[options?: OutcomeOptions]>(
    (step, options = {}) => checkOutcome(step, null, options),
    (step, options) => (options === undefined ? checkAnyFailure(step) : refuseNegation()),
  ),
  // A null would ask for success.
  toFailWith: matcher((step, kind: FailureKind, options: OutcomeOptions = {}) =>
    checkOutcome(step, String(kind) as FailureKind, options),
  ),
  toBeSilentlyIgnored: matcher((step, ...variables: string[]) => {
    if (step.action !== "restart") throw new UsageError("toBeSilentlyIgnored() needs the outcome of node.restart().");
    return checkSilentlyIgnored(step, variables);
  }),
});
