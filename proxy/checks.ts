import { didYouMean } from "./nearest.js";

/** Node's timers overflow past this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export function checkWholeNumber(name: string, value: unknown, least: number, most = Number.MAX_SAFE_INTEGER): void {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return;
  const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
  const found = value === undefined ? "missing" : typeof value === "number" ? value : JSON.stringify(value);
  throw new Error(`"${name}" is ${found}. Give a whole number, ${range}.`);
}

export function checkMilliseconds(name: string, value: unknown): void {
  checkWholeNumber(name, value, 1, MAX_TIMER_MS);
}

/** A misspelt setting would otherwise be ignored, and leave the proxy wider open than was meant. */
export function checkKeys(what: string, value: unknown, known: readonly string[]): void {
  const advice = `Its settings are: ${known.join(", ")}.`;
  if (typeof value !== "object" || value === null) throw new Error(`Bad proxy ${what}: give an object. ${advice}`);
  const [unknown] = Object.entries(value).find(([key, setting]) => setting !== undefined && !known.includes(key)) ?? [];
  if (unknown === undefined) return;
  throw new Error(
    `Bad proxy ${what}: unknown setting ${JSON.stringify(unknown)}.${didYouMean(unknown, known)} ${advice}`,
  );
}

export function listOf<T>(name: string, value: T[] | undefined): T[] {
  if (value === undefined || Array.isArray(value)) return value ?? [];
  throw new Error(`Bad proxy configuration: "${name}" must be a list.`);
}
