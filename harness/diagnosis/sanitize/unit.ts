import { stripped } from "../../formats/bytes.js";
import { lineLimit, readUnitLines, splitDirective, type UnitLine } from "../../formats/systemd/unit-file.js";
import { splitWords, type Word } from "../../formats/systemd/words.js";
import type { FileDraft } from "./draft.js";
import { assignsOnlyProxies, looksLikeProxyName, startsWithProxyName } from "./proxy-names.js";

/** Given the value of an EnvironmentFile=, returns the one to write, or undefined to leave the line out. */
type EnvironmentFileRule = (value: string) => string | undefined;

/** Environment= and its kin, and their misspellings. No other directive of systemd's begins so, but EnvironmentFile=. */
const variableDirective = /^[\s\x80-\xff]{0,200}(?:default|unset)?env[a-z]{0,12}(?:[\s\x80-\xff]{0,200}[=:]|\s)/i;
const sectionLine = /^[\s\x80-\xff]*(?:\[[\w \x80-\xff-]*\]?|[({<]?service[\])}>:]?)[\s\x80-\xff]*$/i;

function blankStatement(draft: FileDraft, { lines }: UnitLine, standIn = ""): void {
  lines.forEach((line, at) => draft.blank(line, at === 0 ? standIn : ""));
}

/** A line that stops systemd gives way to a harmless one that does too, or the lines below would come to life. */
function leaveOut(draft: FileDraft, statement: UnitLine): void {
  const { text, fatal } = statement;
  const standIns = { "too-long": " ".repeat(lineLimit), "not-utf8": "\xff", "bad-section": "[" };
  const unknownSection = stripped(text).startsWith("[") ? "[X-]" : "";
  blankStatement(draft, statement, fatal ? standIns[fatal] : unknownSection);
}

/** A word with no name is the rest of the one before it, as in `NO_PROXY=a, b`. */
function foreignWords(words: readonly Word[], namesOnly: boolean): Word[] {
  let afterProxy = false;
  let dropped = false;
  return words.filter(({ text, broken }) => {
    const named = namesOnly || text.indexOf("=") > 0;
    afterProxy = startsWithProxyName(text) || (afterProxy && !named);
    // At the start of a line, # or ; would make a comment of it.
    const kept = !dropped && (afterProxy || text === "export") && !/^[#;]./.test(text);
    dropped ||= broken && !kept;
    return !kept;
  });
}

/** Spaces take the words' place, so that each continuing backslash and the statement's length hold. */
function blankWords(draft: FileDraft, { lines, text }: UnitLine, words: readonly Word[]): void {
  let [index, lineOffset] = [0, 0];
  for (const word of words) {
    for (let at = word.start; at < word.end; at++) {
      while (at - lineOffset >= lines[index]!.end - lines[index]!.start)
        lineOffset += lines[index]!.end - lines[index++]!.start;
      const offset = lines[index]!.start + at - lineOffset;
      if (text[at] !== " ") draft.replace(offset, offset + 1, " ");
    }
  }
}

function cleanVariables(draft: FileDraft, statement: UnitLine, from: number): void {
  const words = splitWords(statement.text, from);
  const foreign = foreignWords(words, /^\s*Unset/.test(statement.text));
  if (foreign.length === 0) return;
  if (foreign.length < words.length && !statement.fatal) return blankWords(draft, statement, foreign);
  // With all its words gone the directive would be a reset, and with some gone a fatal line might become sound.
  blankStatement(draft, statement, statement.fatal ? "\xff" : "");
}

function cleanTooLong(draft: FileDraft, statement: UnitLine): void {
  const { lines } = statement;
  const harmless =
    variableDirective.test(draft.head(lines[0]!)) &&
    lines.every(({ start, end }) => assignsOnlyProxies(draft.content.subarray(start, end)));
  if (!harmless) leaveOut(draft, statement);
}

function cleanStatement(draft: FileDraft, statement: UnitLine, environmentFile?: EnvironmentFileRule): void {
  if (statement.fatal === "too-long") return cleanTooLong(draft, statement);
  const bare = stripped(statement.text);
  if (bare === "" || (bare.length <= 64 && sectionLine.test(bare))) return;
  const { key = "", value = "" } = splitDirective(bare) ?? {};
  if (key === "EnvironmentFile") {
    const allowed = environmentFile?.(value);
    if (allowed === undefined) return leaveOut(draft, statement);
    if (allowed !== value) blankStatement(draft, statement, `EnvironmentFile=${allowed}`);
    return;
  }
  if (/^env[a-z]{0,12}[ _-]?files?$/i.test(key) && /^[\w./*-]*$/.test(value)) return;
  const directive = variableDirective.exec(statement.text)?.[0];
  if (directive) return cleanVariables(draft, statement, directive.length);
  if (looksLikeProxyName(key)) return cleanVariables(draft, statement, 0);
  leaveOut(draft, statement);
}

/** Keeps the sections and the proxy variables of a unit, a drop-in or system.conf. */
export function cleanUnit(draft: FileDraft, environmentFile?: EnvironmentFileRule): void {
  const comments = new Set(draft.lines.map(({ number }) => number));
  const withinStatement = new Set<number>();
  for (const statement of readUnitLines(draft.content)) {
    const { lines } = statement;
    for (const { number } of lines) comments.delete(number);
    for (let number = lines[0]!.number; number < lines.at(-1)!.number; number++) withinStatement.add(number);
    cleanStatement(draft, statement, environmentFile);
  }
  // An empty line would end a continued statement, where a comment does not.
  for (const number of comments) draft.blank(draft.lines[number - 1]!, withinStatement.has(number) ? "#" : "");
}
