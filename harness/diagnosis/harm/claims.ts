import type { Cause } from "../findings.js";

/** What a fix says that it is about. */
export class Claims {
  private readonly words: Set<string>;
  private readonly text: string;

  constructor(
    private readonly causes: readonly Cause[],
    caveats: readonly string[] = [],
  ) {
    this.text = [...causes.map(({ explanation }) => explanation), ...caveats].join("\n");
    this.words = new Set(this.text.match(/[\w-]+/g));
  }

  blamesFile(path: string): boolean {
    return this.causes.some(({ file }) => file === path);
  }

  blames(path: string, line: number | null): boolean {
    return line !== null && this.causes.some((cause) => cause.file === path && cause.line === line);
  }

  hasWord(word: string): boolean {
    return this.words.has(word);
  }

  /** A key such as `root` may be a word of the sentence, so it counts only after its table's name. */
  namesKey(path: readonly string[]): boolean {
    const last = path.at(-1) ?? "";
    const dotted = path.slice(1).map((name, at) => `${path[at]}.${name}`);
    return (/.[_A-Z-]/.test(last) && this.hasWord(last)) || dotted.some((pair) => this.text.includes(pair));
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
