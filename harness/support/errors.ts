import { didYouMean } from "../../proxy/nearest.js";

export const exitStatus = { ok: 0, failed: 1, usage: 2, rigError: 3, cannotTell: 4 } as const;

/** The user's input is wrong. The message names the cause and the next step. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** The machine or the lab is broken. It says nothing about containerd, and never satisfies an expectation. */
export class RigError extends Error {
  override readonly name = "RigError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Scenarios run without a type check, so a misspelt choice must be caught here. */
export function requireOneOf<T extends string>(option: string, value: string, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw new UsageError(`Unknown ${option} ${JSON.stringify(value)}. Choose from: ${choices.join(", ")}.`);
}

/** Likewise for the names of a call's options. An ignored one would make the scenario test something else. */
export function requireKnownOptions<T extends object>(call: string, options: T, known: (keyof T & string)[]): void {
  const advice = `Its options are: ${known.join(", ")}.`;
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new UsageError(`${call} takes its options as an object. ${advice}`);
  }
  const unknown = Object.keys(options).find((option) => !(known as string[]).includes(option));
  if (unknown === undefined) return;
  throw new UsageError(`${call} has no option ${JSON.stringify(unknown)}.${didYouMean(unknown, known)} ${advice}`);
}

/** Gives undefined in place of a UsageError, for a file that may be passed over if it cannot be read. */
export function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
