import type { Cause } from "../findings.js";

/** What a fix means to change: the lines that its causes blame, and the settings that it says it touches. */
export class Scope {
  constructor(
    private readonly causes: readonly Cause[],
    private readonly names: readonly string[] = [],
  ) {}

  blamesFile(path: string): boolean {
    return this.causes.some(({ file }) => file === path);
  }

  blames(path: string, line: number | null): boolean {
    return line !== null && this.causes.some((cause) => cause.file === path && cause.line === line);
  }

  /** A table's name covers the keys in it. */
  touches(path: readonly string[]): boolean {
    return path.some((name) => this.names.includes(name));
  }
}

const listed = 5;

/** Names come from the customer's files, so only what looks like one is shown. */
export function doubtOn(what: string, names: readonly string[], where: string): string[] {
  const unique = [...new Set(names.map((name) => (/^[\w.":/*-]{1,200}$/.test(name) ? name : "a setting")))];
  if (unique.length === 0) return [];
  const more = unique.length > listed ? ` and ${unique.length - listed} more` : "";
  return [`The fix also ${what} ${unique.slice(0, listed).join(", ")}${more} ${where}.`];
}
