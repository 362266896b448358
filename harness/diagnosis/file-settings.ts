// A TOML, JSON or YAML file as a flat list of settings.
import { readJson, type JsonValue } from "../formats/json.js";
import { lineAt, splitLines } from "../formats/lines.js";
import type { FileOnNode } from "../formats/node-file.js";
import { asUtf8 } from "../formats/text.js";
import { readToml, type TomlValue } from "../formats/toml.js";
import type { YamlValue } from "../formats/yaml.js";
import type { Setting } from "./customer.js";

export interface FileSetting extends Setting {
  /** One for each of the values. */
  valueLines: number[];
  /** The lines of the lists and tables that hold it, the innermost first. */
  above: number[];
  /** In TOML: the line of its header, or 0 at the top, and the line on which its statement starts. */
  statement?: { header: number; line: number };
}

/** A table has members, a list has items, and any other value is its text. */
interface ParsedValue {
  line: number;
  text: string;
  members?: TableMember[];
  items?: ParsedValue[];
}

interface TableMember {
  path: string[];
  line: number;
  value: ParsedValue;
}

/** Without `intoLists`, a table in a list is one value of that list. */
function flatten(file: string, { path, line, value }: TableMember, outer: number[], intoLists: boolean): FileSetting[] {
  const lines = [value.line, ...outer];
  const below = (member: TableMember): FileSetting[] =>
    flatten(file, { ...member, path: [...path, ...member.path] }, lines, intoLists);
  if (value.members) return value.members.flatMap(below);
  const itemsOf = (one: ParsedValue): ParsedValue[] => one.items?.flatMap(itemsOf) ?? [one];
  const items = itemsOf(value);
  const own = items.filter(({ members }) => !(intoLists && members));
  const within = items.flatMap((item) => (intoLists && item.members ? below({ path: [], line, value: item }) : []));
  if (own.length === 0 && items.length > 0) return within;
  const [values, valueLines] = [own.map(({ text }) => text), own.map((item) => item.line)];
  return [{ file, line, path, values, valueLines, above: value.items ? lines : outer }, ...within];
}

function ofToml(value: TomlValue): ParsedValue {
  const { line } = value;
  if (value.kind === "array") return { line, text: "", items: value.items.map(ofToml) };
  if (value.kind !== "table") return { line, text: value.text };
  const members = value.members.map((pair) => ({
    path: pair.keys.map(({ name }) => name),
    line: pair.line,
    value: ofToml(pair.value),
  }));
  return { line, text: "", members };
}

export function tomlSettings({ path: file, content }: FileOnNode): FileSetting[] {
  let header = 0;
  return readToml({ path: file, content: asUtf8(content) }).statements.flatMap((statement) => {
    const { line } = statement;
    if (statement.kind === "header" || (statement.kind === "malformed" && statement.header)) header = line;
    if (statement.kind !== "pair") return [];
    const member = { path: statement.path.filter((name) => name !== "[]"), line, value: ofToml(statement.value) };
    return flatten(file, member, [header], true).map((setting) => ({ ...setting, statement: { header, line } }));
  });
}

export function jsonSettings({ path: file, content: saved }: FileOnNode, intoLists = false): FileSetting[] {
  const content = asUtf8(saved);
  const lines = splitLines(content);
  const membersOf = ({ members }: JsonValue): TableMember[] =>
    members.map(({ key, value }) => ({ path: [key.text], line: lineAt(lines, key.start).number, value: of(value) }));
  const of = (value: JsonValue): ParsedValue => ({
    line: lineAt(lines, value.start).number,
    text: value.text,
    members: value.kind === "object" ? membersOf(value) : undefined,
    items: value.kind === "array" ? value.items.map(of) : undefined,
  });
  return membersOf(readJson({ path: file, content }).root).flatMap((member) => flatten(file, member, [], intoLists));
}

function ofYaml(value: YamlValue): ParsedValue {
  const { line } = value;
  if (value.isList) return { line, text: "", items: value.items().map(ofYaml) };
  if (!value.isMap) return { line, text: value.text() ?? "" };
  const entries = value.entries().filter(([, child]) => child.exists);
  const members = entries.map(([key, child]) => ({ path: [key], line: child.line, value: ofYaml(child) }));
  return { line, text: "", members };
}

export function yamlSettings(file: string, document: YamlValue, intoLists = false): FileSetting[] {
  const root = { path: [], line: document.line, value: ofYaml(document) };
  return flatten(file, root, [], intoLists).filter(({ path }) => path.length > 0);
}
