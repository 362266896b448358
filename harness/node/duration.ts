import { UsageError } from "../support/errors.js";
import { commandSeconds } from "./machine.js";

/** Milliseconds, or a text with its unit. */
export type Duration = number | `${number}${"ms" | "s" | "m"}`;

export interface DeadlineOptions {
  /** A step that takes longer is ended, and fails with the kind `deadline`. */
  deadline?: Duration;
}

/** Node.js fires a longer timer at once. */
const longestMs = 2 ** 31 - 1;
const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000 };

export function toMilliseconds(option: string, duration: Duration): number {
  const [, count, unit = ""] = /^([\d.]+)(ms|s|m)$/.exec(String(duration)) ?? [];
  const milliseconds = typeof duration === "number" ? duration : Number(count) * (unitMs[unit] ?? NaN);
  // A small bare number was almost surely meant as seconds.
  if (milliseconds <= longestMs && milliseconds >= (typeof duration === "number" ? 100 : 1)) {
    return Math.round(milliseconds);
  }
  throw new UsageError(
    `${option}: ${JSON.stringify(duration)} is not a duration. Give a string such as "5s", or 100 or more milliseconds.`,
  );
}

export function deadlineSeconds({ deadline }: DeadlineOptions, usualSeconds = commandSeconds): number {
  return deadline === undefined ? usualSeconds : toMilliseconds("deadline", deadline) / 1000;
}
