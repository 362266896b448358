// A new line as text that may be written out, and references to the node's own lines for all the rest.
import { differ } from "../../support/libraries.js";
import { respelling, respellingBetween, spellingIn, type TextFilter } from "./respelling.js";
import type { Asked } from "./step.js";
import type { Token } from "./tokens.js";

/** A line of the node's files before the fix. */
export interface SourceLine {
  path: string;
  line: number;
  tokens: Token[];
}

/** `pattern` matches the source's whole line, and its one group is the text. */
export type HiddenPiece = { filters: TextFilter[]; part?: Asked } & (
  { source: SourceLine; pattern: string } | { ask: Asked }
);
export type Piece = string | HiddenPiece;

/** A longer stretch that stays is read from the node, to keep the command short. */
const longStretch = 200;
const mostChanges = 1000;

const joined = (tokens: readonly Token[]): string => tokens.map(({ text }) => text).join("");
const isHidden = ({ hidden }: Token): boolean => hidden;

/** It means the same to sed -E and to JavaScript, and needs no escape in a shell's double quotes. */
function patternOf({ text, hidden, part }: Token): string {
  if (part || text.startsWith("***")) return ".+";
  if (hidden) return /^[\da-z]+$/i.test(text) ? "[0-9A-Za-z]+" : ".".repeat(text.length);
  return text.replace(/[^\w ,:;=%#&<>~-]/g, (mark) => (/[.*+?(){}|/@]/.test(mark) ? `[${mark}]` : "."));
}

/** The shortest pattern that finds these tokens in their line, and could find no others. */
export function patternFor(tokens: readonly Token[], start: number, end: number): string | undefined {
  const parts = [tokens.slice(0, start), tokens.slice(start, end), tokens.slice(end)];
  for (let reach = 3; reach < 100; reach *= 2) {
    const [before, inside, after] = parts.map((part) => {
      const all = part.map(patternOf);
      return (all.length > 2 * reach + 1 ? [...all.slice(0, reach), ".*", ...all.slice(-reach)] : all).join("");
    });
    const pattern = `^${before}(${inside})${after}$`;
    const finds = (spelling: string): boolean => {
      const [from, to] = new RegExp(spelling, "ds").exec(joined(tokens))?.indices?.[1] ?? [];
      return from === joined(parts[0]!).length && to === from + joined(parts[1]!).length;
    };
    if (finds(pattern) && finds(pattern.replace(/(?<!\[)[*+]/g, "$&?"))) return pattern;
  }
  return undefined;
}

/** Tokens that a new line shares with a source: `length` of them, from `at` in the one and `from` in the other. */
interface Stretch {
  at: number;
  from: number;
  length: number;
}

/** A part of a login is a stretch of its own if it may need respelling. */
function stretchesShared(source: readonly Token[], wanted: readonly Token[]): Stretch[] {
  const comparator = (old: Token, fresh: Token): boolean =>
    old.text === fresh.text || (!!old.part && old.part === fresh.part && !!respelling(old.text, fresh.text));
  const stretches: Stretch[] = [];
  let [at, from] = [0, 0];
  const changes = differ().diffArrays([...source], [...wanted], { comparator, maxEditLength: mostChanges }) ?? [];
  for (const { added, removed, count } of changes) {
    for (let n = 0, last: Stretch | undefined; n < count && !added && !removed; n++) {
      const old = source[from + n]!;
      const standsAlone = old.text !== wanted[at + n]!.text || (old.part && old.text.startsWith("***"));
      if (!last || standsAlone) stretches.push((last = { at: at + n, from: from + n, length: 0 }));
      last.length++;
      if (standsAlone) last = undefined;
    }
    if (!removed) at += count;
    if (!added) from += count;
  }
  return stretches;
}

/**
 * Undefined if a hidden part is neither on the node nor a login to ask for. Masks look alike, so the source is one of the
 * `replaced` lines if it can be, then the most similar line, and among equals one that has not given its text yet.
 */
export function splitAtHidden(line: Token[], replaced: SourceLine[], others: SourceLine[]): Piece[] | undefined {
  const whole = joined(line);
  const name = /\w+_proxy=/i.exec(whole)?.[0].toLowerCase() ?? whole;
  const used = new Set<SourceLine>();

  function referenceTo(source: SourceLine, { from, length }: Stretch, text: string): HiddenPiece | undefined {
    const taken = source.tokens.slice(from, from + length);
    const pattern = patternFor(source.tokens, from, from + length);
    const { part } = taken.findLast((token) => token.part) ?? {};
    const filters =
      part && text.startsWith("***")
        ? respellingBetween(joined(source.tokens), whole)
        : respelling(joined(taken), text)!;
    return pattern === undefined ? undefined : { source, pattern, filters, part };
  }

  function resolve(wanted: Token[]): (Piece | undefined)[] {
    if (!wanted.some(isHidden) && joined(wanted).length <= longStretch) return [joined(wanted)];
    const matches = [...replaced, ...others].map((source) => {
      const shared = stretchesShared(source.tokens, wanted);
      const tokensIn = ({ at, length }: Stretch): Token[] => wanted.slice(at, at + length);
      const needed = shared.filter((one) => tokensIn(one).some(isHidden) || joined(tokensIn(one)).length > longStretch);
      const hasName = joined(source.tokens).toLowerCase().includes(name);
      const isBeside = [...replaced, ...used].some(({ path }) => path === source.path);
      const rank = [
        replaced.includes(source) && !used.has(source),
        joined(shared.flatMap(tokensIn).filter(({ text }) => /\w/.test(text) && !/proxy/i.test(text))).length,
        hasName,
        isBeside,
        !used.has(source),
      ].map(Number);
      return { source, needed, rank };
    });
    const [best] = matches
      .filter(({ needed }) => needed.length > 0)
      .sort((a, b) => b.rank.map((value, n) => value - a.rank[n]!).find(Boolean) ?? 0);
    if (!best)
      return wanted.map(({ text, hidden, part }) =>
        hidden ? part && { ask: part, part, filters: spellingIn(whole) } : text,
      );
    used.add(best.source);
    const gapBefore = (n: number): (Piece | undefined)[] => {
      const previous = best.needed[n - 1];
      return resolve(wanted.slice(previous ? previous.at + previous.length : 0, best.needed[n]?.at));
    };
    const pieces = best.needed.flatMap((one, n) => [
      ...gapBefore(n),
      referenceTo(best.source, one, joined(wanted.slice(one.at, one.at + one.length))),
    ]);
    return [...pieces, ...gapBefore(best.needed.length)];
  }

  const pieces = resolve(line);
  return pieces.every((piece) => piece !== undefined) ? pieces : undefined;
}
