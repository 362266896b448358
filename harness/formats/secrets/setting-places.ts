// Variables and settings whose names say that they hold a secret.
import { isSecretName, kindUnder } from "./names.js";
import type { SecretPlace } from "./place.js";
import { shellWordAt } from "./shell-word.js";

const quotedValue = /"(?:"")?(?=[^"])([^"\\\n]*(?:\\.[^"\\\n]*)*)"|\\"([^"\n]+)\\"|'(?:'')?([^'\n]+)'/dy;
const bareValue = /([^\s"']*[^\s"'\\])/dy;
const restOfQuotes = /([^"'\n]+)/dy;
const atLineStart = /(?<=^[ \t]{0,256}(?:- |(?:ENV|ARG) )?)/my;
const inOwnQuotes = /(?<=(?:export|-e|--env) ["'])/y;
/** Without quotes, these start a line of a test's output or a block of YAML more often than they name a secret. */
const everydayName = /^(?:pass|pat|pwd?|auth|creds?|credentials?)$/i;
const notAValue = /^(?:[{[|>&*!]\W*|true|false|null)$/i;

type SecretValue = Pick<SecretPlace, "start" | "secret" | "meaning">;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function valueAt(pattern: RegExp, text: string, at: number): SecretValue | undefined {
  const [start, end] = matchAt(pattern, text, at)?.indices?.slice(1).find(Boolean) ?? [];
  return start === undefined ? undefined : { start, secret: text.slice(start, end) };
}

/** A shell ends a value at a semicolon, and an environment file does not, so the longer reading is masked. */
function assignedAt(text: string, at: number): SecretValue | undefined {
  const plain = valueAt(quotedValue, text, at) ?? valueAt(bareValue, text, at);
  const word = shellWordAt(text, at);
  if (!word || word.isExpansion) return plain;
  const isLonger = !plain || (word.start === plain.start && word.secret.length > plain.secret.length);
  const goesOnAfterQuote = plain && /^["']\w/.test(text.slice(plain.start + plain.secret.length, word.end));
  const { start, secret } = isLonger || goesOnAfterQuote || text.startsWith("$'", at) ? word : plain;
  return { start, secret, meaning: word.meaning };
}

function valueOf(text: string, { 0: lead, 1: name = "", 2: sign, index }: RegExpExecArray): SecretValue | undefined {
  const at = index + lead.length;
  if (lead === `${name}=`) {
    return (matchAt(inOwnQuotes, text, index) && valueAt(restOfQuotes, text, at)) || assignedAt(text, at);
  }
  const quoted = valueAt(quotedValue, text, at);
  if (quoted || everydayName.test(name) || !/[ \t]$/.test(lead) || !matchAt(atLineStart, text, index)) return quoted;
  const bare = valueAt(bareValue, text, at);
  return bare && !notAValue.test(bare.secret) && !(sign === "=" && bare.secret.includes("(")) ? bare : undefined;
}

/** `variables` hold secrets whatever their names are. */
export function settingPlaces(text: string, variables: ReadonlySet<string>): SecretPlace[] {
  const places: SecretPlace[] = [];
  const setting = /(?<![\w-])([\w-]+)\\?["']?[ \t]{0,32}([:=])[ \t]{0,32}/g;
  for (let found; (found = setting.exec(text));) {
    const name = found[1]!;
    const value = (variables.has(name) || isSecretName(name)) && valueOf(text, found);
    if (!value) continue;
    const kind = variables.has(name) ? "password" : kindUnder(name, value.meaning ?? value.secret);
    // A flag's login keeps its user's name, and is read with the rest of its command.
    const isLoginFlag = kind === "value" && name.startsWith("--") && value.secret.indexOf(":") > 0;
    if (kind && !isLoginFlag) places.push({ ...value, kind });
    setting.lastIndex = value.start + value.secret.length;
  }
  return places;
}
