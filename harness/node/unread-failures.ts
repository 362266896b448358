import { inspect } from "node:util";
import { describeStep } from "../evidence/describe-step.js";
import type { Step } from "../evidence/results.js";

/** A step does not throw, so a failure whose outcome the scenario throws away would otherwise end in a pass. */
export class UnreadFailures {
  private unread: Step[] = [];

  /** Gives the outcome as the scenario gets it. To read any of its fields counts as having checked it. */
  async handOver<Outcome extends Step>(taken: Promise<Outcome>): Promise<Outcome> {
    const outcome = await taken;
    const { node, action, subject } = outcome;
    // A second try takes the place of the first.
    this.unread = this.unread.filter(
      (step) => step.node !== node || step.action !== action || step.subject !== subject,
    );
    if (outcome.ok) return outcome;

    this.unread.push(outcome);
    const read = (): Outcome => {
      this.unread = this.unread.filter((step) => step !== outcome);
      return outcome;
    };
    // A Proxy would be shorter, but cannot be cloned.
    const watched = Object.defineProperty({}, inspect.custom, { value: () => outcome });
    for (const field of Object.keys(outcome) as (keyof Outcome)[]) {
      const set = (value: Outcome[keyof Outcome]): void => void (outcome[field] = value);
      Object.defineProperty(watched, field, { enumerable: true, get: () => read()[field], set });
    }
    return watched as Outcome;
  }

  requireNone(): void {
    const [step] = this.unread;
    if (!step) return;
    throw new Error(
      "A step failed, and the scenario never checked its outcome. " +
        `If it may fail, check it with toFailWith(), or read its \`ok\`.\n\n${describeStep(step)}`,
    );
  }
}
