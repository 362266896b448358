// Shell scripts and /etc/environment, read as data: conditions are ignored, and nothing is run.
import { splitLines } from "./lines.js";
import { variableLimit } from "./proxy-variables.js";

const shellWord = /(?:[^\s"'\\;]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+|;/g;

interface ShellVariable {
  value: string;
  exported: boolean;
  /** Of its last assignment. */
  line: number;
}

/** Joins each line with the lines that continue it. */
function logicalLines(content: Buffer): { text: string; line: number }[] {
  const lines: { text: string; line: number }[] = [];
  for (const { start, end, number } of splitLines(content)) {
    const text = end - start < variableLimit ? content.toString("utf8", start, end) : "";
    const open = lines.at(-1);
    if (open?.text.endsWith("\\") && open.text.length < variableLimit) open.text = open.text.slice(0, -1) + text;
    else lines.push({ text, line: number });
  }
  return lines.filter(({ text }) => text.length < variableLimit);
}

/** Undefined if only running something would tell. */
function shellValue(word: string, known: ReadonlyMap<string, ShellVariable>): string | undefined {
  if (/`|\$\(/.test(word.replace(/'[^']*'|\\./g, ""))) return undefined;
  let quoted = false;
  let value = "";
  for (let at = 0; at < word.length && value.length < variableLimit; at++) {
    const character = word[at]!;
    const reference = character === "$" ? /^\$(?:\{(\w+)\}|(\w+))/.exec(word.slice(at, at + 256)) : null;
    if (reference) {
      value += known.get(reference[1] ?? reference[2]!)?.value ?? "";
      at += reference[0].length - 1;
    } else if (character === "'" && !quoted) {
      const end = Math.max(at, word.indexOf("'", at + 1));
      value += word.slice(at + 1, end);
      at = end;
    } else if (character === '"') quoted = !quoted;
    else if (character === "\\" && (!quoted || '"\\$`'.includes(word.charAt(at + 1)))) value += word.charAt(++at);
    else value += character;
  }
  return value.length < variableLimit ? value : undefined;
}

function commandsIn(text: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of text.match(shellWord) ?? []) {
    if (word.startsWith("#")) break;
    if (word === ";") commands.push([]);
    else commands.at(-1)!.push(word);
  }
  return commands;
}

function applyCommand(words: string[], line: number, variables: Map<string, ShellVariable>): void {
  if (words[0] === "unset") return words.forEach((name) => variables.delete(name));
  const exports = words[0] === "export";
  if (!exports && !words.every((word) => /^\w+=/.test(word))) return;
  for (const word of words) {
    const [, name = "", written] = /^(\w+)(?:=(.*))?$/s.exec(word) ?? [];
    const earlier = variables.get(name);
    const value = written === undefined ? undefined : shellValue(written, variables);
    const assigned = value === undefined ? earlier : { value, line };
    if (assigned) variables.set(name, { ...assigned, exported: exports || Boolean(earlier?.exported) });
  }
}

/** The variables that a shell has after it has sourced the script. */
export function sourceScript(
  script: Buffer,
  before: ReadonlyMap<string, ShellVariable> = new Map(),
): Map<string, ShellVariable> {
  const variables = new Map(before);
  for (const { text, line } of logicalLines(script))
    for (const words of commandsIn(text)) applyCommand(words, line, variables);
  return variables;
}

/** /etc/environment as PAM reads it at a login. */
function readPamEnvironment(content: Buffer): [string, ShellVariable][] {
  return logicalLines(content).flatMap(({ text, line }) => {
    const [, name, written = ""] = /^\s*(?:export )?(\w+)=([^#]*)/.exec(text) ?? [];
    const value = /^["']/.test(written) ? written.slice(1).replace(/["']$/, "") : written;
    return name ? [[name, { value, exported: true, line }]] : [];
  });
}

/** What a login shell exports, after PAM and the profiles. */
export function loginEnvironment(pamFiles: readonly Buffer[], profiles: readonly Buffer[]): Record<string, string> {
  const variables = profiles.reduce(
    (before, profile) => sourceScript(profile, before),
    new Map(pamFiles.flatMap(readPamEnvironment)),
  );
  return Object.fromEntries([...variables].flatMap(([name, { value, exported }]) => (exported ? [[name, value]] : [])));
}
