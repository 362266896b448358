// A line as words and marks, of which some must not be written out: secrets, and the masks that stand for the node's text.
import { mask } from "../../formats/secrets/place.js";
import { secretPlaces } from "../../formats/secrets/places.js";
import { fileTextOf } from "../quoting/lines.js";
import type { Secrets } from "../quoting/secrets.js";
import { madeUpLogin } from "../setup.js";
import type { Asked } from "./step.js";

export interface Token {
  /** Each character is one byte. */
  text: string;
  hidden: boolean;
  /** Set for a part of a login, which is one token whatever it holds, since a fix may spell it differently. */
  part?: Asked;
}

const placeholders = new Map<string, Asked>([
  [madeUpLogin.user, "user"],
  [madeUpLogin.password, "password"],
  [Buffer.from(`${madeUpLogin.user}:${madeUpLogin.password}`).toString("base64"), "basic-login"],
]);

/** The masks of sos and of people, and in an archive of `collect` each word that its crosses may be part of. */
export function masksFor({ inputIsMasked }: Secrets): RegExp {
  const crosses = inputIsMasked ? String.raw`[\da-z]*xx[\da-z]*|(?:78|[a-z](?<=[%\\].))?x` : "x{3,}";
  return new RegExp(String.raw`\*{3,}|(?<![\da-zA-Z])(?:${crosses})(?![\da-zA-Z])`, "g");
}

type Range = [start: number, end: number, part?: Asked];

/** Where the line has what `shown` masks. */
function gapsIn(text: string, shown: string): Range[] {
  const [first = "", ...rest] = shown.split(mask);
  if (!text.startsWith(first) || (rest.length === 0 && text !== first)) return [[0, text.length]];
  let at = first.length;
  return rest.map((kept, index) => {
    const isLast = index === rest.length - 1;
    const found = isLast ? (text.endsWith(kept) ? text.length - kept.length : -1) : text.indexOf(kept, at + 1);
    const gap: Range = [at, found < at ? text.length : found];
    at = gap[1] + kept.length;
    return gap;
  });
}

function loginsIn(text: string, masks: RegExp): Range[] {
  const madeUp = [...placeholders].flatMap(([word, part]) =>
    [...text.matchAll(new RegExp(word, "g"))].map(({ index }): Range => [index, index + word.length, part]),
  );
  const written = secretPlaces(text).flatMap(({ kind, start, secret, user }): Range[] => {
    if (kind !== "password" || !secret) return [];
    const hasMaskedUser = user && text.endsWith(`${user}:`, start) && user.search(masks) >= 0;
    const password: Range = [start, start + secret.length, "password"];
    return hasMaskedUser ? [[start - user.length - 1, start - 1, "user"], password] : [password];
  });
  return [...madeUp, ...written];
}

/** The line's end is left out. */
export function tokensOf(line: Buffer, secrets: Secrets): Token[] {
  const { text: whole, encoding } = fileTextOf(line);
  const [text, masks] = [whole.replace(/\r?\n$/, ""), masksFor(secrets)];
  const isHidden = new Uint8Array(text.length);
  for (const [start, end] of gapsIn(text, secrets.masked(line))) isHidden.fill(1, start, end);
  for (const { 0: found, index } of text.matchAll(masks)) isHidden.fill(1, index, index + found.length);

  const [logins, word] = [loginsIn(text, masks), /[\da-zA-Z]+|\*{3,}|[^]/uy];
  const tokens: Token[] = [];
  for (let at = 0; at < text.length;) {
    word.lastIndex = at;
    const [, end = at + word.exec(text)![0].length, part] = logins.find(([start]) => start === at) ?? [];
    const hidden = part !== undefined || isHidden.subarray(at, end).includes(1);
    tokens.push({ text: Buffer.from(text.slice(at, end), encoding).toString("latin1"), hidden, part });
    at = end;
  }
  return tokens;
}
