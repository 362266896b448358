import { isVariableName } from "../../formats/bytes.js";
import { loadEnvironmentFile } from "../../formats/environment-file.js";
import { readDirectives } from "../../formats/systemd/unit-file.js";
import { newestSystemd } from "../../formats/systemd/unit-environment.js";
import { splitWords } from "../../formats/systemd/words.js";
import { isProxyName } from "./proxy-names.js";
import { placeOf, type KeyPattern } from "../../runtimes/containerd/allowed-keys.js";
import { parseToml } from "./toml.js";

// A second look at the finished bytes, which shares no decision with the code that made them.

const oldestSystemd = 247;

function isHarmlessWord(word: string): boolean {
  const name = word.slice(0, Math.max(0, word.indexOf("=")));
  return isProxyName(name) || !(isVariableName(name) || name.includes("%"));
}

export function isSafeUnit(content: Buffer, mayRead: (value: string) => boolean): boolean {
  return readDirectives(content).every(({ key, value }) => {
    if (key === "EnvironmentFile") return mayRead(value);
    if (/^(?:Default|Unset)?Environment$/.test(key)) return splitWords(value).every(({ text }) => isHarmlessWord(text));
    const couldBeDirective = /^[A-Za-z][A-Za-z\d]*$/.test(key);
    return !couldBeDirective || /^(?:default|unset)?env/i.test(key) || isProxyName(key);
  });
}

export function isSafeEnvironmentFile(content: Buffer): boolean {
  return [oldestSystemd, newestSystemd].every((systemd) =>
    (loadEnvironmentFile(content, systemd) ?? []).every(({ name }) => isProxyName(name) || !isVariableName(name)),
  );
}

export function isSafeToml(content: Buffer, keys: readonly KeyPattern[]): boolean {
  const isTable = (value: unknown): value is object =>
    typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
  const holdsOnlyAllowed = (table: object, above: string[]): boolean =>
    Object.entries(table).every(([key, value]) => {
      const path = [...above, key];
      if (isTable(value)) return placeOf(path, keys) === "table" && holdsOnlyAllowed(value, path);
      return placeOf(path, keys) === "setting" && ![value].flat().some(isTable);
    });
  const parsed = parseToml(content);
  if ("table" in parsed) return holdsOnlyAllowed(parsed.table, []);
  // There is no telling how far another parser gets, so no name but an allowed one may stand before any "=".
  const names = new Set(keys.flat());
  const pieces = content.toString("latin1").replaceAll("\0", "").split("=");
  return pieces.slice(0, -1).every((piece, at) => {
    // An inline table's name may be any registry's. The names inside it are checked in turn.
    if (/^[ \t]*\{/.test(pieces[at + 1]!)) return true;
    const [, name = "", following = ""] = /([\w-]*)([^\w-]*)$/.exec(piece.trimEnd().slice(-128)) ?? [];
    return names.has(name) && !following.includes("\n");
  });
}
