// TypeScript source for a customer's data. Whatever it holds, it stays data.
import { variableLimit } from "../../formats/proxy-variables.js";
import type { StandIns } from "../../formats/secrets/stand-ins.js";
import { asUtf8, utf16Encoding } from "../../formats/text.js";
import { linesOf, longestText, longLine, fileTextOf } from "../../diagnosis/quoting/lines.js";

const keptAtEachEnd = 300;

/** Text, or a number of bytes of filler. */
type TextOrFiller = Buffer | number;

export const fillerSource = `/** Stands for the middle of a list that is too long to print, at its true length. */
function filler(bytes: number): Buffer[] {
  const block = Buffer.alloc(900_000, "10.0.0.1,");
  const blocks = Array.from({ length: Math.floor(bytes / block.length) }, () => block);
  return [...blocks, block.subarray(0, bytes % block.length)];
}`;

/** All but plain ASCII is spelt out, which also shows a curly quote or a non-breaking space for what it is. */
function spellOut(text: string): string {
  const short: Record<string, string> = { "\r": "\\r", "\t": "\\t" };
  return text.replace(/[^ -~\n]/g, (unit) => short[unit] ?? `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** JSON data as one line of source. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || value === null) return spellOut(JSON.stringify(value));
  const fields = Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) => `${/^[a-z]\w*$/i.test(name) ? name : `[${literal(name)}]`}: ${literal(field)}`);
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

function template(text: string): string {
  return `\`${spellOut(text.replace(/[\\`]|\$(?=\{)/g, "\\$&"))}\``;
}

function bytesLiteral(bytes: Buffer): string {
  const { text, encoding } = fileTextOf(bytes);
  return encoding === "utf8" ? template(text) : `Buffer.from(${template(text)}, "latin1")`;
}

function masked(bytes: Buffer, standIns: StandIns): Buffer {
  const { text, encoding } = fileTextOf(bytes);
  return Buffer.from(standIns.text(text), encoding);
}

/** The ends of a long text are masked before they are cut, since half a secret would not be recognised. */
function abridged(bytes: Buffer, standIns: StandIns): TextOrFiller[] {
  const start = masked(bytes.subarray(0, longLine), standIns);
  const head = start.subarray(0, start.indexOf(",", keptAtEachEnd) + 1 || keptAtEachEnd);
  const end = masked(bytes.subarray(-longLine), standIns);
  const tail = end.subarray(-keptAtEachEnd);
  return [head, bytes.length - head.length - tail.length, tail];
}

/** `bytes` are a short file or a line of a long one. */
function piecesOf(bytes: Buffer, standIns: StandIns): TextOrFiller[] {
  if (bytes.length > longestText) return abridged(bytes, standIns);
  const safe = masked(bytes, standIns);
  if (bytes.length <= variableLimit) return [safe];
  // A word past the kernel's limit reaches no program, so only its length matters.
  const words = safe.toString("latin1").split(/(?<=\s)/);
  return words.flatMap((word): TextOrFiller[] => {
    const whole = Buffer.from(word, "latin1");
    if (word.length <= variableLimit + keptAtEachEnd) return [whole];
    return [whole.subarray(0, keptAtEachEnd), word.length - 2 * keptAtEachEnd, whole.subarray(-keptAtEachEnd)];
  });
}

/** An argument for `node.write`. It may call `filler`. */
export function contentLiteral(content: Buffer, standIns: StandIns): string {
  const bytes = asUtf8(content);
  const pieces = (bytes.length > longestText ? linesOf(bytes) : [bytes]).flatMap((part) => piecesOf(part, standIns));
  const runs: (Buffer[] | number)[] = [[]];
  for (const piece of pieces) {
    const last = runs.at(-1);
    if (typeof piece === "number") runs.push(piece, []);
    else if (Array.isArray(last)) last.push(piece);
  }
  const sources = runs.map((run) => (Array.isArray(run) ? bytesLiteral(Buffer.concat(run)) : `...filler(${run})`));
  if (sources.length > 1) return `[${sources.join(", ")}]`;
  const encoding = utf16Encoding(content);
  if (!encoding) return sources.join("");
  return `Buffer.from("\\ufeff" + ${sources.join("")}, "utf16le")${encoding === "utf-16be" ? ".swap16()" : ""}`;
}
