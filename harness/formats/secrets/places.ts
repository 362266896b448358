// All the places where a secret is known to stand. Each pattern takes time in proportion to the text's length.
import { readAssignmentLine } from "../intent/assignments.js";
import { longestPlainLine } from "../intent/long-lines.js";
import { intendedVariable } from "../proxy-variables.js";
import { commandPlaces } from "./command-places.js";
import { disjoint, placesMatching, type SecretPlace } from "./place.js";
import { settingPlaces } from "./setting-places.js";
import { tomlPlaces } from "./toml-places.js";
import { urlPlaces } from "./url-places.js";

const configOption = String.raw`(?:--config|-c)[ =]/[\w./-]+`;

const sources: [SecretPlace["kind"], string][] = [
  [
    "password",
    String.raw`authorization\\?["']?[ \t]{0,32}[:=][ \t["'\\]{0,32}(?:Basic|Bearer) +(?<secret>[\w.~+/=-]+)`,
  ],
  ["password", String.raw`-----BEGIN [A-Z ]{0,32}PRIVATE KEY-----\s*(?<secret>[^]*?)(?=\s{0,2}-----END|(?![^]))`],
  ["value", String.raw`(?:--header|(?<!\S)-H)[ =]["'][\w-]{1,64}: ?(?<secret>[^"'\n]+)`],
  [
    "command",
    String.raw`\bExec(?:Start|Stop|Reload|Condition)(?:Pre|Post)? ?= ?\S*(?:[ \t]+${configOption})?[ \t]*(?<secret>.*(?:(?<=\\)\r?\n.*)*)`,
  ],
];
const patterns = sources.map(([kind, source]) => ({ kind, pattern: new RegExp(source, "dgim") }));

/** A place may lie within another. `variables` are known to hold secrets, and gains those that the text uses as one. */
export function overlappingPlaces(text: string, variables = new Set<string>()): SecretPlace[] {
  const inCommands = commandPlaces(text, variables);
  const marked = patterns.flatMap(({ pattern, kind }) => placesMatching(pattern, kind, text));
  return [...tomlPlaces(text), ...urlPlaces(text), ...marked, ...inCommands, ...settingPlaces(text, variables)];
}

/** In order, and never overlapping. */
export function secretPlaces(text: string): SecretPlace[] {
  return disjoint(overlappingPlaces(text));
}

export function isProxyVariable(name: string): boolean {
  return name.length <= 64 && (intendedVariable(name) !== undefined || /^\w+_proxy$/i.test(name));
}

const furtherAssignment = /[\s;]["']?(\w+)=["']?((?<=")[^"]+|(?<=')[^']+|[^\s"']+)/g;

/** A comment after a setting, and another variable after a proxy's. */
function tailOf(line: string, start: number): SecretPlace[] {
  if (line.length > longestPlainLine) return [];
  const { assignments, comment } = readAssignmentLine(line, "environment-file");
  const others = assignments.some(({ name }) => isProxyVariable(name))
    ? [...line.matchAll(furtherAssignment)].flatMap(
        ({ 0: whole, 1: name = "", 2: secret = "", index }): SecretPlace[] => {
          const isNeeded = isProxyVariable(name) || /^(Default)?Env[a-z]*$/.test(name);
          return isNeeded ? [] : [{ start: start + index + whole.length - secret.length, secret, kind: "value" }];
        },
      )
    : [];
  // systemd takes a proxy variable from what its author meant for a comment.
  const words = /_proxy=/i.test(comment) ? "" : comment.replace(/^[#;/\s]+/, "");
  return [...others, { start: start + line.length - words.length, secret: words, kind: "value" }];
}

/** For a node's file with only the lines that affect a pull: its secrets, and what else those lines carry. */
export function placesInKeptLines(text: string): SecretPlace[] {
  const tails = [...text.matchAll(/.+/g)].flatMap(({ 0: line, index }) => tailOf(line, index));
  return disjoint([...secretPlaces(text), ...tails]);
}
