import type { NodeFile } from "../repro/customer.js";
import { splitLines } from "./lines.js";
import { lineLimit } from "./systemd/unit-file.js";

const proxyVariable = /^(?:https?|no|all|ftp)_proxy$/i;
const shellWord = /(?:[^\s"'\\;]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+|;/g;
/** The kernel passes no longer variable to a program. */
const longestLine = lineLimit / 8;

function textLines({ content }: NodeFile): string[] {
  return splitLines(content)
    .filter(({ start, end }) => end - start < longestLine)
    .map(({ start, end }) => content.toString("utf8", start, end))
    .join("\n")
    .replaceAll("\\\n", "")
    .split("\n")
    .filter((line) => line.length < longestLine);
}

/** Undefined if only running something would tell. */
function shellValue(word: string, known: ReadonlyMap<string, string>): string | undefined {
  if (/`|\$\(/.test(word.replace(/'[^']*'|\\./g, ""))) return undefined;
  let quoted = false;
  let value = "";
  for (let at = 0; at < word.length && value.length < longestLine; at++) {
    const character = word[at]!;
    const reference = character === "$" ? /^\$(?:\{(\w+)\}|(\w+))/.exec(word.slice(at, at + 256)) : null;
    if (reference) {
      value += known.get(reference[1] ?? reference[2]!) ?? "";
      at += reference[0].length - 1;
    } else if (character === "'" && !quoted) {
      const end = Math.max(at, word.indexOf("'", at + 1));
      value += word.slice(at + 1, end);
      at = end;
    } else if (character === '"') quoted = !quoted;
    else if (character === "\\" && (!quoted || '"\\$`'.includes(word.charAt(at + 1)))) value += word.charAt(++at);
    else value += character;
  }
  return value.length < longestLine ? value : undefined;
}

function readCommand(words: string[], known: Map<string, string>, exported: Set<string>): void {
  if (words[0] === "unset") return words.forEach((name) => known.delete(name));
  const exports = words[0] === "export";
  if (!exports && !words.every((word) => /^\w+=/.test(word))) return;
  for (const word of words) {
    const [, name, written] = /^(\w+)(?:=(.*))?$/s.exec(word) ?? [];
    if (!name) continue;
    if (exports) exported.add(name);
    const value = written === undefined ? undefined : shellValue(written, known);
    if (value !== undefined) known.set(name, value);
  }
}

/** The proxy variables of a login shell. Profiles are read as data: conditions are ignored, and nothing is run. */
export function loginEnvironment(files: readonly NodeFile[]): Record<string, string> {
  const known = new Map<string, string>();
  const exported = new Set<string>();
  const system = files.filter(({ path, role }) => role === "login-environment" || path === "/etc/environment");
  for (const line of system.flatMap(textLines)) {
    const [, name, value] = /^\s*(?:export )?(\w+)=([^#]*)/.exec(line) ?? [];
    if (!name) continue;
    known.set(name, /^["']/.test(value!) ? value!.slice(1).replace(/["']$/, "") : value!);
    exported.add(name);
  }
  const profiles = files.filter(({ role }) => role === "profile").sort((a, b) => (a.path < b.path ? -1 : 1));
  for (const line of profiles.flatMap(textLines)) {
    let command: string[] = [];
    for (const word of line.match(shellWord) ?? []) {
      if (word.startsWith("#")) break;
      if (word !== ";") command.push(word);
      else {
        readCommand(command, known, exported);
        command = [];
      }
    }
    readCommand(command, known, exported);
  }
  return Object.fromEntries([...known].filter(([name]) => exported.has(name) && proxyVariable.test(name)));
}
