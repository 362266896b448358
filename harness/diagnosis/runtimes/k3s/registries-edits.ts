// Edits of registries.yaml, in its author's own indentation.
import { textLines } from "../../../formats/text.js";
import { addFile, editLine, insertAfter, replaceFile } from "../../edit/files.js";
import type { Setup, SetupFile } from "../../setup.js";
import { registriesPath } from "./layout.js";
import { readRegistries, settingAt, valuesOf } from "./registries-yaml.js";

export function registriesFile(setup: Setup): SetupFile | undefined {
  return setup.files.find(({ path }) => path === registriesPath(setup));
}

function indentAt(file: SetupFile, line: number): number {
  return textLines(file.content)[line - 1]!.search(/\S/);
}

const spelt = (key: string): string => (/^\w+$/.test(key) ? key : JSON.stringify(key));

/** Adds lines under a path of keys, with those of the keys that are missing. */
function addUnder(file: SetupFile, path: string[], body: string[]): SetupFile {
  const registries = readRegistries(file);
  const present = path.findLastIndex((_, at) => settingAt(registries, ...path.slice(0, at + 1))) + 1;
  const lines = path
    .slice(present)
    .reduceRight((inner, key) => [`${spelt(key)}:`, ...inner.map((line) => `  ${line}`)], body);
  const parent = settingAt(registries, ...path.slice(0, present))?.value;
  if (!parent) return insertAfter(file, Infinity, lines);
  const first = parent.isList ? parent.items()[0] : parent.entries()[0]?.[1];
  const indent = first ? indentAt(file, first.line) : indentAt(file, parent.line) + 2;
  const opened = editLine(file, parent.line, (text) => text.replace(/:\s*(\{\}|\[\]|null|~)\s*$/, ":"));
  return insertAfter(
    opened,
    parent.line,
    lines.map((line) => " ".repeat(indent) + line),
  );
}

/** Edits registries.yaml, which is made if need be. It gives undefined if the result would not be valid. */
function editRegistries(setup: Setup, edit: (file: SetupFile) => SetupFile): Setup | undefined {
  const withFile = registriesFile(setup) ? setup : addFile(setup, registriesPath(setup), "registries-yaml", []);
  const file = registriesFile(withFile)!;
  const edited = edit(file);
  return readRegistries(edited).fault ? undefined : replaceFile(withFile, file, edited);
}

/** Adds an endpoint before the registry's other endpoints. */
export function addEndpoint(setup: Setup, registry: string, url: string): Setup | undefined {
  return editRegistries(setup, (file) => {
    const path = ["mirrors", registry, "endpoint"];
    const list = settingAt(readRegistries(file), ...path);
    if (!list || valuesOf(list)[0]?.line !== list.value.line) return addUnder(file, path, [`- ${JSON.stringify(url)}`]);
    return editLine(file, list.value.line, (text) => text.replace("[", () => `[${JSON.stringify(url)}, `));
  });
}

export function addConfig(setup: Setup, path: string[], values: Record<string, string>): Setup | undefined {
  const setOne = (file: SetupFile, [key, value]: [string, string]): SetupFile => {
    const line = `${key}: ${JSON.stringify(value)}`;
    const present = settingAt(readRegistries(file), "configs", ...path, key)?.value.line;
    if (present === undefined) return addUnder(file, ["configs", ...path], [line]);
    return editLine(file, present, () => " ".repeat(indentAt(file, present)) + line);
  };
  return editRegistries(setup, (file) => Object.entries(values).reduceRight(setOne, file));
}

/** Moves a key and all below it sideways. */
export function shiftBlock(file: SetupFile, line: number, by: number): SetupFile {
  const [lines, own] = [textLines(file.content), indentAt(file, line)];
  const isOutside = (text: string): boolean => /^\s*[^\s#]/.test(text) && text.search(/[^\s-]/) <= own;
  for (let at = line; at <= lines.length && (at === line || !isOutside(lines[at - 1]!)); at++)
    file = editLine(file, at, (text) => text.replace(/^ *(?=\S)/, (lead) => " ".repeat(Math.max(0, lead.length + by))));
  return file;
}

export function dedentFully(file: SetupFile, line: number): SetupFile {
  return shiftBlock(file, line, -indentAt(file, line));
}
