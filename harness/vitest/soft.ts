import { chai } from "vitest";

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === "function";

/** `.resolves` notes the stack as it is read, and an inline snapshot finds its line by counting those frames. */
function hideOwnFrame(assertion: object): void {
  const noted = chai.util.flag(assertion, "error") as Error | undefined;
  if (noted) noted.stack = noted.stack?.replace(/\n.*vitest\/soft\.[jt]s:.*/, "");
}

/**
 * The same assertion, which hands its failure to `onFailure` and lets the scenario go on. vitest's own `expect.soft`
 * keeps only a printed copy of the values, in which a secret can no longer be masked with certainty.
 */
export function softly<T extends object>(assertion: T, onFailure: (error: unknown) => void): T {
  const chained = (value: unknown): unknown => (value instanceof chai.Assertion ? softly(value, onFailure) : value);
  return new Proxy(assertion, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key);
      if (key === "resolves" || key === "rejects") hideOwnFrame(target);
      if (typeof member !== "function" || member instanceof chai.Assertion) return chained(member);
      // A wrapper's frame would make an inline snapshot miss its line, so vitest records that failure.
      if (String(key).endsWith("InlineSnapshot")) {
        chai.util.flag(target, "soft", true);
        return member;
      }
      return (...args: unknown[]) => {
        try {
          const result: unknown = member.apply(target, args);
          return isThenable(result) ? result.then(undefined, onFailure) : chained(result);
        } catch (error) {
          return onFailure(error);
        }
      };
    },
  });
}
