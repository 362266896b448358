// Searches for many words at once, after Aho and Corasick. The time is in proportion to the words plus the text.

import type { Span } from "../lines.js";

/** A tree of the words' beginnings. Each state is one beginning, and state 0 is the empty one. */
class Automaton {
  readonly characters: number;
  /** A hash table of the states, by their parent and their last character. */
  private readonly slots: Int32Array;
  private readonly parent: Int32Array;
  private readonly lastCode: Uint16Array;
  /** The longest other state that a state ends with. */
  private readonly fallback: Int32Array;
  /** The length of the longest word that a state ends with. */
  private readonly longest: Int32Array;

  constructor(readonly words: readonly string[]) {
    this.characters = words.reduce((sum, word) => sum + word.length, 0);
    const capacity = this.characters + 1;
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(capacity * 2)));
    this.parent = new Int32Array(capacity);
    this.lastCode = new Uint16Array(capacity);
    this.fallback = new Int32Array(capacity);
    this.longest = new Int32Array(capacity);

    // All words grow by one character at a time, so that a new state's fallback is already there.
    let states = 1;
    let growing = words.map((word) => ({ word, state: 0 }));
    for (let depth = 0; growing.length > 0; depth++) {
      growing = growing.filter(({ word }) => word.length > depth);
      for (const path of growing) {
        const code = path.word.charCodeAt(depth);
        const slot = this.slotOf(path.state, code);
        if (this.slots[slot] === 0) {
          const fallback = depth === 0 ? 0 : this.next(this.fallback[path.state]!, code);
          this.parent[states] = path.state;
          this.lastCode[states] = code;
          this.fallback[states] = fallback;
          this.longest[states] = this.longest[fallback]!;
          this.slots[slot] = states++;
        }
        path.state = this.slots[slot]!;
        if (path.word.length === depth + 1) this.longest[path.state] = depth + 1;
      }
    }
  }

  /** For each place where a word ends, the longest one. */
  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (let [at, state] = [0, 0]; at < text.length; at++) {
      state = this.next(state, text.charCodeAt(at));
      const length = this.longest[state]!;
      if (length > 0) spans.push({ start: at + 1 - length, end: at + 1 });
    }
    return spans;
  }

  wordsIn(text: string): string[] {
    const seen = new Uint8Array(this.parent.length);
    for (let [at, state] = [0, 0]; at < text.length; at++) {
      state = this.next(state, text.charCodeAt(at));
      for (let ending = state; !seen[ending]; ending = this.fallback[ending]!) seen[ending] = 1;
    }
    return this.words.filter((word) => {
      let state = 0;
      for (let at = 0; at < word.length; at++) state = this.next(state, word.charCodeAt(at));
      return state === 0 || seen[state];
    });
  }

  private next(from: number, code: number): number {
    for (let state = from; ; state = this.fallback[state]!) {
      const child = this.slots[this.slotOf(state, code)]!;
      if (child !== 0 || state === 0) return child;
    }
  }

  /** The slot that holds this child, or the empty one that would. */
  private slotOf(state: number, code: number): number {
    const hash = Math.imul(state ^ Math.imul(code, 0x85ebca6b), 0x9e3779b1);
    for (let probe = hash ^ (hash >>> 15); ; probe++) {
      const slot = probe & (this.slots.length - 1);
      const child = this.slots[slot]!;
      if (child === 0 || (this.parent[child] === state && this.lastCode[child] === code)) return slot;
    }
  }
}

/** Words may be added between searches. */
export class WordFinder {
  private readonly words = new Set<string>();
  private added: string[] = [];
  /** Each is over twice the size of the next, so there are few, and a new word seldom rebuilds a large one. */
  private readonly automata: Automaton[] = [];

  add(word: string): void {
    if (this.words.has(word)) return;
    this.words.add(word);
    this.added.push(word);
  }

  /** They cover every occurrence of every word, in no order, and may overlap. */
  spansIn(text: string): Span[] {
    if (this.added.length > 0) this.takeInAdded();
    return this.automata.flatMap((automaton) => automaton.spansIn(text));
  }

  private takeInAdded(): void {
    let words = this.added;
    let characters = words.reduce((sum, word) => sum + word.length, 0);
    let kept = this.automata.length;
    for (let last; (last = this.automata[kept - 1]) && last.characters <= 2 * characters; kept--) {
      words = words.concat(last.words);
      characters += last.characters;
    }
    this.automata.splice(kept, Infinity, new Automaton(words));
    this.added = [];
  }
}

/** Those of the words that the text contains. */
export function wordsIn(text: string, words: readonly string[]): Set<string> {
  return new Set(words.length > 0 ? new Automaton(words).wordsIn(text) : []);
}
