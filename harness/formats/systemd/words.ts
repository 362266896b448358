import { isBlank } from "../bytes.js";

export interface Word {
  /** As bytes, with quotes and escapes resolved. */
  text: string;
  start: number;
  end: number;
  /** It has an unknown escape or an open quote, so systemd drops it and all that follow. */
  broken: boolean;
}

const namedEscapes = new Map(
  Object.entries({ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", s: " " }),
);

/** `rest` is what follows a backslash. */
function unescape(rest: string): { bytes: string; length: number } | undefined {
  const named = /^[\\"']/.exec(rest)?.[0] ?? namedEscapes.get(rest.charAt(0));
  if (named) return { bytes: named, length: 1 };
  const spelling = /^(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2})/.exec(rest)?.[0];
  if (!spelling) return undefined;
  const code = /^\d/.test(spelling) ? parseInt(spelling, 8) : parseInt(spelling.slice(1), 16);
  if (code === 0 || code > 0x10ffff) return undefined;
  const { length } = spelling;
  if (!/^u/i.test(spelling)) return { bytes: String.fromCharCode(code), length };
  const character = String.fromCodePoint(code);
  if (spelling.startsWith("U") && /[\p{Cs}\p{Noncharacter_Code_Point}]/u.test(character)) return undefined;
  // Half a surrogate pair is encoded all the same, into something that is not UTF-8.
  return { bytes: /\p{Cs}/u.test(character) ? "\xed\xa0\x80" : Buffer.from(character).toString("latin1"), length };
}

/** Splits a directive's value from an offset on. Unlike systemd it carries on past a broken word. */
export function splitWords(value: string, from = 0): Word[] {
  const words: Word[] = [];
  for (let at = from; at < value.length; at++) {
    if (isBlank(value[at])) continue;
    const start = at;
    let [text, quote, broken] = ["", "", false];
    for (; at < value.length && (quote || !isBlank(value[at])); at++) {
      const character = value[at]!;
      if (character === "\\") {
        const escape = unescape(value.slice(at + 1, at + 10));
        broken ||= !escape;
        text += escape?.bytes ?? value.slice(at, at + 2);
        at += escape?.length ?? 1;
      } else if (character === quote) quote = "";
      else if (!quote && (character === '"' || character === "'")) quote = character;
      else text += character;
    }
    words.push({ text, start, end: Math.min(at, value.length), broken: broken || quote !== "" });
  }
  return words;
}

/** The words that systemd takes. */
export function soundWords(value: string): string[] {
  const words = splitWords(value);
  const firstBroken = words.findIndex(({ broken }) => broken);
  return (firstBroken < 0 ? words : words.slice(0, firstBroken)).map(({ text }) => text);
}
