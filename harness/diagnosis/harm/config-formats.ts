// How each kind of config is parsed, so that two texts of it can be compared value by value.
import { intendedToml } from "../../formats/intent/toml.js";
import { isJson } from "../../formats/json.js";
import { decodeText, textLines } from "../../formats/text.js";
import { readToml } from "../../formats/toml.js";
import { readYaml, type YamlValue } from "../../formats/yaml.js";
import { unlessRefused } from "../../support/errors.js";
import { holdingsByRole } from "../customer.js";
import { originalPlace } from "../edit/files.js";
import { jsonSettings, tomlSettings, yamlSettings, type FileSetting } from "../file-settings.js";
import type { SetupFile } from "../setup.js";

/** A single value. Each item of a list is one, under the list's path. */
export interface SettingValue {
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
  settings(file: SetupFile): SettingValue[] | undefined;
}

function valuesOf(file: SetupFile, settings: FileSetting[]): SettingValue[] {
  const own = (line: number): number | null => line && originalPlace(file, line).line;
  return settings.flatMap(({ path, values, valueLines, above, statement }) =>
    values.map((value, at) => ({
      path,
      value,
      lines: [valueLines[at]!, ...above].map(own),
      header: statement && own(statement.header),
      keyLine: statement?.line,
    })),
  );
}

const tomlValues = (file: SetupFile): SettingValue[] => valuesOf(file, tomlSettings(intendedToml(file)));

function yamlDocuments({ path, content }: SetupFile): YamlValue[] | undefined {
  const read = unlessRefused(() => readYaml(path, textLines(content)));
  return read?.errors.length === 0 ? read.documents : undefined;
}

function yamlValues(file: SetupFile): SettingValue[] | undefined {
  return yamlDocuments(file)?.flatMap((document) => valuesOf(file, yamlSettings(file.path, document, true)));
}

/** A fix may mend the case of a word such as True. */
function jsonValues(file: SetupFile): SettingValue[] {
  return valuesOf(file, jsonSettings(file, true)).map((one) => ({
    ...one,
    value: one.value.replace(/^(true|false)$/i, (word) => word.toLowerCase()),
  }));
}

const parsesAsJson = ({ content }: SetupFile): boolean => isJson(decodeText(content).trim() || "{}");

const toml: ConfigFormat = { name: "TOML", parses: (file) => !readToml(file).errorLine, settings: tomlValues };
const yaml: ConfigFormat = { name: "YAML", parses: (file) => Boolean(yamlDocuments(file)), settings: yamlValues };
const json: ConfigFormat = { name: "JSON", parses: parsesAsJson, settings: jsonValues };
/** What a program fills in first need not parse as it stands. */
const template: ConfigFormat = { name: "a template", parses: () => true, settings: () => undefined };

export function formatOf(file: SetupFile): ConfigFormat | undefined {
  const { path, role } = file;
  const holding = holdingsByRole[role];
  if (/\.tmpl$|-template\.toml$/.test(path) && !toml.parses(file)) return template;
  if (holding === "json" || path.endsWith(".json")) return json;
  if (holding === "yaml" || /\.ya?ml$/.test(path)) return yaml;
  return holding === "toml" || path.endsWith(".toml") ? toml : undefined;
}
