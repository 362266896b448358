import { mask } from "./place.js";
import { base64Spellings, readingsOf } from "./spellings.js";
import { WordFinder } from "./word-finder.js";
import type { Span } from "../lines.js";

/** Shorter secrets are masked only where their place marks them, or every such word would vanish. */
export const shortestPassword = 4;

/** The characters of base64 that a secret shares with what follows it, and the padding. */
const base64End = /[\w+/-]{0,3}={0,2}/y;

/** Masks secrets wherever they stand, in every spelling. */
export class KnownSecrets {
  private readonly secrets = new Set<string>();
  private readonly plain = new WordFinder();
  private readonly base64 = new WordFinder();
  /** Their spellings are worked out only when a text needs them. */
  private added: string[] = [];

  add(secret: string): void {
    if (this.secrets.has(secret)) return;
    this.secrets.add(secret);
    this.added.push(secret);
  }

  mask(text: string): string {
    if (this.secrets.size === 0) return text;
    let [masked, at] = ["", 0];
    for (const { start, end } of this.spansIn(text).sort((one, other) => one.start - other.start)) {
      if (start >= at) masked += text.slice(at, start) + mask;
      at = Math.max(at, end);
    }
    return masked + text.slice(at);
  }

  private spansIn(written: string): Span[] {
    for (const secret of this.added) {
      // What looks like an escape in a secret is resolved along with the real ones around it.
      for (const { text } of readingsOf(secret)) if (text.length >= shortestPassword) this.plain.add(text);
      for (const spelling of base64Spellings(secret)) this.base64.add(spelling);
    }
    this.added = [];
    return readingsOf(written).flatMap(({ text, writtenAt }) => {
      const encoded = this.base64.spansIn(text).map(({ start, end }) => {
        base64End.lastIndex = end;
        return { start, end: end + base64End.exec(text)![0].length };
      });
      const spans = [...this.plain.spansIn(text), ...encoded];
      return spans.map(({ start, end }) => ({ start: writtenAt(start), end: writtenAt(end) }));
    });
  }
}
