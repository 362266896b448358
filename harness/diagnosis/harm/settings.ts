// The settings of a TOML, JSON or YAML file, in one form, so that two texts of it can be compared.
import { UsageError } from "../../support/errors.js";
import { intendedToml } from "../../formats/intent/toml.js";
import { isJson, readJson, type JsonValue } from "../../formats/json.js";
import { asUtf8, decodeText } from "../../formats/text.js";
import { readToml, type TomlValue } from "../../formats/toml.js";
import { readYaml, type YamlValue } from "../../formats/yaml.js";
import type { FileRole } from "../customer.js";
import { originalPlace } from "../edit/files.js";
import { lineOf } from "../edit/json.js";
import type { SetupFile } from "../setup.js";

/** A single value. Each item of a list is one, under the list's path. */
export interface Setting {
  path: string[];
  value: string;
  /** As the customer has them: its own line first, and then those of the keys and the header that it stands under. */
  lines: (number | null)[];
  /** The line of its TOML header, or 0 at the top. */
  header?: number | null;
  /** In TOML, where its statement starts, which all items of a list share. */
  keyLine?: number;
}

interface ConfigFormat {
  name: string;
  parses(file: SetupFile): boolean;
  /** As the author meant them. Undefined if there is no telling. */
  settings(file: SetupFile): Setting[] | undefined;
}

const mostValues = 1_000_000;

function tomlSettings(file: SetupFile): Setting[] {
  const own = (line: number): number | null => originalPlace(file, line).line;
  let header: number | null = 0;
  let keyLine = 0;
  function settingsOf(path: string[], value: TomlValue, above: Setting["lines"]): Setting[] {
    const lines = [own(value.line), ...above];
    if (value.kind === "array") return value.items.flatMap((item) => settingsOf(path, item, lines));
    if (value.kind === "table") return value.members.flatMap((pair) => settingsOf(pair.path, pair.value, lines));
    return [{ path: path.filter((name) => name !== "[]"), value: value.text, lines, header, keyLine }];
  }
  return readToml(intendedToml(file)).statements.flatMap((statement) => {
    keyLine = statement.line;
    if (statement.kind === "pair") return settingsOf(statement.path, statement.value, [header]);
    if (statement.kind !== "malformed" || statement.header) header = own(statement.line);
    return [];
  });
}

function yamlDocuments({ path, content }: SetupFile): YamlValue[] | undefined {
  try {
    const { documents, errors } = readYaml(path, decodeText(content).split(/\r?\n/), mostValues);
    return errors.length === 0 ? documents : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

function yamlSettings(file: SetupFile): Setting[] | undefined {
  function settingsOf(path: string[], value: YamlValue, above: Setting["lines"]): Setting[] {
    const lines = [originalPlace(file, value.line).line, ...above];
    if (value.isMap) return value.entries().flatMap(([key, child]) => settingsOf([...path, key], child, lines));
    const items = value.items();
    if (items[0] !== value) return items.flatMap((item) => settingsOf(path, item, lines));
    return [{ path, value: value.text() ?? "", lines }];
  }
  return yamlDocuments(file)?.flatMap((document) => settingsOf([], document, []));
}

function jsonSettings(given: SetupFile): Setting[] {
  const file = { ...given, content: asUtf8(given.content) };
  function settingsOf(path: string[], value: JsonValue, above: Setting["lines"]): Setting[] {
    const lines = [originalPlace(file, lineOf(file, value)).line, ...above];
    if (value.kind === "array") return value.items.flatMap((item) => settingsOf(path, item, lines));
    if (value.kind === "object")
      return value.members.flatMap(({ key, value }) => settingsOf([...path, key.text], value, lines));
    return [{ path, value: value.text.replace(/^(true|false)$/i, (word) => word.toLowerCase()), lines }];
  }
  return readJson(file).root.members.flatMap(({ key, value }) => settingsOf([key.text], value, []));
}

const parsesAsJson = ({ content }: SetupFile): boolean => isJson(decodeText(content).trim() || "{}");

const toml: ConfigFormat = { name: "TOML", parses: (file) => !readToml(file).errorLine, settings: tomlSettings };
const yaml: ConfigFormat = { name: "YAML", parses: (file) => Boolean(yamlDocuments(file)), settings: yamlSettings };
const json: ConfigFormat = { name: "JSON", parses: parsesAsJson, settings: jsonSettings };
/** What a program fills in first need not parse as it stands. */
const template: ConfigFormat = { name: "a template", parses: () => true, settings: () => undefined };

const tomlRoles: FileRole[] = ["containerd-config", "hosts-toml", "registries-conf", "containers-conf", "crio-config"];

export function formatOf(file: SetupFile): ConfigFormat | undefined {
  const { path, role } = file;
  if (/\.tmpl$|-template\.toml$/.test(path) && !toml.parses(file)) return template;
  if (role === "daemon-json" || path.endsWith(".json")) return json;
  if (role === "registries-yaml" || /\.ya?ml$/.test(path)) return yaml;
  return tomlRoles.includes(role) || path.endsWith(".toml") ? toml : undefined;
}
