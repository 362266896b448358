// Expected against got, for an error of any assertion library. Values are masked before they are quoted or cut.
import { inspect } from "node:util";
import { differ } from "../support/libraries.js";
import { abridge } from "./abridge.js";
import { counted } from "./counted.js";
import { indent } from "./describe-step.js";
import { excerpt } from "./excerpt.js";

type Redact = (text: string) => string;

/** The fields that vitest, chai and node:assert put on an error. */
interface Assertion {
  actual?: unknown;
  expected?: unknown;
  showDiff?: boolean;
  operator?: string;
  generatedMessage?: boolean;
}

/** Such as `expect.any(String)`. */
interface Matcher {
  asymmetricMatch(value: unknown): boolean;
  sample?: unknown;
}

const valueRoom = { lines: 20, characters: 4000 };
const diffLines = 60;
const diffLineLength = 1000;
const deepest = 12;
/** The time to find a diff grows with the square of this. */
const mostEdits = 2000;

function isMatcher(value: unknown): value is Matcher {
  return typeof (value as Partial<Matcher> | null)?.asymmetricMatch === "function";
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]" && !isMatcher(value);
}

/** Takes out the differences that the assertion allows: what a matcher accepts, and if `partial`, the other keys. */
function align(actual: unknown, expected: unknown, partial: boolean, depth = 0): [unknown, unknown] {
  if (depth > deepest) return [actual, expected];
  if (isMatcher(expected)) return [actual, expected.asymmetricMatch(actual) ? actual : expected];
  if (Array.isArray(actual) && Array.isArray(expected)) {
    const pairs = expected.slice(0, actual.length).map((item, at) => align(actual[at], item, partial, depth + 1));
    return [
      [...pairs.map(([got]) => got), ...actual.slice(pairs.length)],
      [...pairs.map(([, wanted]) => wanted), ...expected.slice(pairs.length)],
    ];
  }
  if (!isRecord(actual) || !isRecord(expected)) return [actual, expected];
  const got = partial ? {} : { ...actual };
  const wanted = { ...expected };
  for (const key of Object.keys(expected).filter((name) => partial || name in actual)) {
    [got[key], wanted[key]] = align(actual[key], expected[key], partial, depth + 1);
  }
  return [got, wanted];
}

/** Quoting would change the spelling of a secret that holds a quote or a backslash, so strings are masked first. */
function masked(value: unknown, redact: Redact, depth = 0): unknown {
  if (typeof value === "string") return redact(value);
  if (depth > deepest) return value;
  const within = (part: unknown): unknown => masked(part, redact, depth + 1);
  if (Array.isArray(value)) return value.map(within);
  if (value instanceof Set) return new Set([...value].map(within));
  if (value instanceof Map) return new Map([...value].map(([key, part]) => [within(key), within(part)]));
  if (value instanceof Uint8Array) return redact(Buffer.from(value).toString());
  if (value instanceof Error || value instanceof URL) return redact(String(value));
  if (isMatcher(value)) return { [inspect.custom]: () => `${String(value)} ${inspect(within(value.sample))}` };
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, part]) => [key, within(part)])) : value;
}

function isLines(value: unknown): value is string {
  return typeof value === "string" && value.trimEnd().includes("\n");
}

/** Each item has a line of its own, which ends alike wherever it stands, so that a diff marks only what differs. */
function print(value: unknown, redact: Redact): string {
  if (isLines(value)) return redact(value);
  const unlimited = { maxArrayLength: null, maxStringLength: null };
  const text = inspect(masked(value, redact), { ...unlimited, depth: deepest, compact: false, sorted: true });
  return redact(text.replace(/,$/gm, ""));
}

function labelled(label: string, text: string): string {
  const shown = abridge(text, valueRoom).trimEnd();
  // An empty line would end the reason's first paragraph.
  return shown.includes("\n") ? `${label}\n${indent(shown.replace(/^$/gm, " "))}` : `${label.padEnd(9)} ${shown}`;
}

function diffOf(expected: string, got: string): string | undefined {
  const patch = differ().structuredPatch("", "", `${expected}\n`, `${got}\n`, "", "", {
    context: 3,
    maxEditLength: mostEdits,
  });
  if (!patch) return undefined;
  const lines = patch.hunks.flatMap(({ newStart, lines: hunk }) => [
    ...(newStart > 1 ? [`  … (from line ${newStart})`] : []),
    ...hunk.map((line) => `${line[0]} ${excerpt(line.slice(1), diffLineLength)}`),
  ]);
  const rest = lines.length > diffLines ? [`  … (${counted(lines.length - diffLines, "more line")} left out)`] : [];
  return ["Expected (-) against got (+):", ...lines.slice(0, diffLines), ...rest].join("\n");
}

function compare({ actual, expected, showDiff, operator = "" }: Assertion, claim: string, redact: Redact): string[] {
  const isNegated = /\b(?:not to|to not)\b/.test(claim) || /^(?:not|doesNot)/.test(operator);
  if (isNegated || showDiff === false) return /…|Array\(/.test(claim) ? [labelled("Got:", print(actual, redact))] : [];

  const [got, wanted] = align(actual, expected, claim.includes(" to match object "));
  const [gotText, wantedText] = [print(got, redact), print(wanted, redact)];
  if (gotText === wantedText) {
    const why = gotText.includes("***") ? "They may differ in a masked secret." : "They differ in type or identity.";
    return [labelled("Both read:", gotText), why];
  }
  const areAlike = [isLines, isRecord, Array.isArray].some((isKind) => isKind(got) && isKind(wanted));
  const diff = areAlike && diffOf(wantedText, gotText);
  return diff ? [diff] : [labelled("Expected:", wantedText), labelled("Got:", gotText)];
}

/** The libraries cut or escape the values in their messages. Either can hide a secret from the redactor, so those go. */
function claimOf(message: string, { generatedMessage }: Assertion): string {
  return (generatedMessage ? message.split("\n", 1)[0]! : message)
    .replace(/\n\(\d+ matching propert\w+ omitted from actual\)/, "")
    .replace(/(?<![\w\\])'(?:[^'\\\n]|\\.){0,200}'/g, (quoted) => (/…'$|\\/.test(quoted) ? "'…'" : quoted))
    .replace(/(?<=Error: )[^…\n]{1,200}…|(?<![^\s'])[^\s'…]+…(?!\})/g, "…")
    .replace(/\{ [^{}]{0,200}(?:…|Object \()[^{}]{0,200}\}/g, "{…}")
    .replace(/\n\s*\n/g, "\n")
    .trimEnd();
}

/** An error's message, with what it compared, in one paragraph. The message of any other error stays as it is. */
export function withComparison(message: string, error: unknown, redact: Redact): string {
  if (!(error instanceof Error)) return message;
  const assertion = error as Assertion;
  const hasValues = assertion.actual !== undefined || assertion.expected !== undefined;
  if (!hasValues && error.name !== "AssertionError") return message;
  const claim = claimOf(message, assertion);
  return [claim, ...(hasValues ? compare(assertion, claim, redact) : [])].join("\n");
}
