// Edits of a TOML file. Each gives undefined if the file would no longer parse.
import { lineAt, lineNumberAt, splitLines } from "../../formats/lines.js";
import {
  formatKey,
  pairAt,
  readToml,
  replaceSpan,
  startsWithPath,
  tomlEntries,
  tomlPairs,
  type TomlSpan,
  type TomlEntry,
} from "../../formats/toml.js";
import type { SetupFile } from "../setup.js";
import { commentOut, insertAfter } from "./files.js";

function firstSound(file: SetupFile, edits: SetupFile[]): SetupFile | undefined {
  return readToml(file).errorLine ? edits[0] : edits.find((edited) => !readToml(edited).errorLine);
}

/** The ways to add a key inside the inline table that it belongs to. Old parsers know no dotted keys, so those come last. */
function addedInline(file: SetupFile, path: string[], value: string): SetupFile[] {
  const table = tomlPairs(file).findLast((pair) => startsWithPath(path, pair.path));
  if (table?.value.kind !== "table") return [];
  const rest = path.slice(table.path.length);
  const [outermost, ...inner] = rest.map((name) => formatKey([name]));
  const nested = inner.reduceRight((inside, key) => `{ ${key} = ${inside} }`, value);
  const last = table.value.members.at(-1);
  const at = last?.end ?? table.value.start + 1;
  return [`${outermost} = ${nested}`, `${formatKey(rest)} = ${value}`].map((member) =>
    replaceSpan(file, { start: at, end: at }, last ? `, ${member}` : ` ${member} `),
  );
}

/** The ways to add a key on a line of its own: in a new table, or under the nearest header. */
function addedAsLine(file: SetupFile, path: string[], value: string): SetupFile[] {
  const [table, key] = [path.slice(0, -1), path.slice(-1)];
  const [header] = tomlEntries(file)
    .filter((entry) => entry.kind === "header" && startsWithPath(table, entry.path))
    .sort((one, other) => other.path.length - one.path.length);
  const lineStart = header && lineAt(splitLines(file.content), header.start).start;
  const indent = header ? `${file.content.toString("utf8", lineStart, header.start).replace(/[^ \t]/g, "")}  ` : "";
  const rest = path.slice(header?.path.length);
  const underHeader = insertAfter(file, header?.line ?? 0, `${indent}${formatKey(rest)} = ${value}`.split(/\r?\n/));
  if (rest.length === 1) return [underHeader];
  return [insertAfter(file, Infinity, [`[${formatKey(table)}]`, `  ${formatKey(key)} = ${value}`]), underHeader];
}

/** `value` is TOML. */
export function setValue(original: SetupFile, path: string[], value: string): SetupFile | undefined {
  const file = { ...original, keysSet: [...(original.keysSet ?? []), ...path.slice(-1)] };
  const present = pairAt(file, path);
  if (present) return firstSound(file, [replaceSpan(file, present.value, value)]);
  return firstSound(file, [...addedInline(file, path, value), ...addedAsLine(file, path, value)]);
}

/** Comments out a statement, or cuts an array's item or an inline table's member out, with its comma. */
export function removeToml(file: SetupFile, part: TomlSpan): SetupFile | undefined {
  const { start, end, line } = part;
  if (readToml(file).statements.some((statement) => statement === part))
    return firstSound(file, [commentOut(file, line, lineNumberAt(file.content, end - 1))]);
  const text = file.content.toString("latin1");
  const commaAfter = /^\s*,[ \t]*/.exec(text.slice(end))?.[0];
  const before = text.slice(0, start).trimEnd();
  const from = !commaAfter && before.endsWith(",") ? before.length - 1 : start;
  return firstSound(file, [replaceSpan(file, { start: from, end: end + (commaAfter?.length ?? 0) }, "")]);
}

/** Renames a key or a table, wherever these entries spell out its name. */
export function rename(file: SetupFile, entries: TomlEntry[], from: string, to: string): SetupFile | undefined {
  const keys = entries.flatMap((entry) => entry.keys).filter(({ name }) => name === from);
  return firstSound(file, [keys.reduceRight((edited, key) => replaceSpan(edited, key, formatKey([to])), file)]);
}
