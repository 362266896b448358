import { isVariableName } from "../../formats/bytes.js";
import { loadEnvironmentFile } from "../../formats/environment-file.js";
import { readDirectives } from "../../formats/systemd/unit-file.js";
import { newestSystemd } from "../../formats/systemd/unit-environment.js";
import { splitWords } from "../../formats/systemd/words.js";
import type { FileOnNode } from "../../formats/node-file.js";
import { utf16Encoding } from "../../formats/text.js";
import { readToml, tomlEntries } from "../../formats/toml.js";
import { isProxyName } from "./proxy-names.js";
import { allowedAs, type KeyPattern } from "./toml-keys.js";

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

export function isSafeEnvironmentFile({ content }: FileOnNode): boolean {
  return [oldestSystemd, newestSystemd].every((systemd) =>
    (loadEnvironmentFile(content, systemd) ?? []).every(({ name }) => isProxyName(name) || !isVariableName(name)),
  );
}

export function isSafeToml(file: FileOnNode, keys: readonly KeyPattern[]): boolean {
  const { content } = file;
  if (!utf16Encoding(content) && !readToml(file).errorLine) {
    return tomlEntries(file).every((entry) => {
      const isTable =
        entry.kind === "header" || entry.value.kind === "table" || allowedAs([...entry.path, "[]"], keys) === "table";
      return allowedAs(entry.path, keys) === (isTable ? "table" : "setting");
    });
  }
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
