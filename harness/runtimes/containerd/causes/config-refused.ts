import { byteOrderMark } from "../../../formats/bytes.js";
import { lineRepairs } from "../../../formats/intent/toml.js";
import { asUtf8, utf16Encoding } from "../../../formats/text.js";
import {
  pairAt,
  readToml,
  replaceSpan,
  startsWithPath,
  tomlEntries,
  tomlPairs,
  type TomlPair,
  type TomlValue,
} from "../../../formats/toml.js";
import type { CauseCheck, PullAnalysis } from "../../../repro/diagnose/analysis.js";
import { blame } from "../../../repro/diagnose/blame.js";
import { commentOut, editLine, replaceFile } from "../../../repro/diagnose/edit/files.js";
import { remove, rename } from "../../../repro/diagnose/edit/toml.js";
import type { Diagnosis } from "../../../repro/findings.js";
import { placeOf } from "../../../repro/sanitize/toml-keys.js";
import type { SetupFile } from "../../../repro/setup.js";
import { configKeys } from "../allowed-keys.js";
import { configVersion, mainConfig } from "../config-edits.js";
import { criPluginOf, isConfigPath } from "../config.js";

function badEncoding({ setup, versionIs }: PullAnalysis, file: SetupFile): Diagnosis | undefined {
  const savedAs = (how: string, content: Buffer): Diagnosis => {
    const explanation = `The file is saved ${how}, which containerd cannot read.`;
    return blame("config-syntax", { file }, explanation, replaceFile(setup, file, { ...file, content }));
  };
  if (utf16Encoding(file.content)) return savedAs("as UTF-16", asUtf8(file.content));
  const isMarked = file.content.toString("latin1", 0, byteOrderMark.length) === byteOrderMark;
  if (!isMarked || !versionIs("<1.5 || >=2")) return undefined;
  return savedAs("with a byte order mark", file.content.subarray(byteOrderMark.length));
}

function badSyntax({ setup }: PullAnalysis, file: SetupFile): Diagnosis | undefined {
  const found = readToml(file).errorLine;
  if (found === undefined) return undefined;
  // A parser notices a missing bracket only on the next line.
  const candidates = [found, found - 1].flatMap((line) =>
    lineRepairs.map((repair) => ({ line, edited: editLine(file, line, repair) })),
  );
  const repaired = candidates.find(({ edited }) => (readToml(edited).errorLine ?? Infinity) > found);
  const { line, edited } = repaired ?? { line: found, edited: commentOut(file, found) };
  const explanation = "This line is not valid TOML, or repeats a key or a table, so containerd refuses to start.";
  return blame("config-syntax", { file, line }, explanation, replaceFile(setup, file, edited));
}

function tooNew({ setup, versionIs, evidence }: PullAnalysis, file: SetupFile): Diagnosis | undefined {
  const newest = versionIs("<2") ? 2 : versionIs("<2.3") ? 3 : 4;
  const declaration = pairAt(file, ["version"]);
  if (!declaration || configVersion(file).version <= newest) return undefined;
  const lowered = replaceSpan(file, declaration.value, String(newest));
  const ofRegistries = tomlEntries(lowered).filter(({ path }) => path[2] === "registry");
  const edited = (newest === 2 && rename(lowered, ofRegistries, criPluginOf(3), criPluginOf(2))) || lowered;
  const explanation = `containerd ${evidence.containerd} reads a config of version ${newest} at most.`;
  return blame("config-version", { file, line: declaration.line }, explanation, replaceFile(setup, file, edited));
}

function shortName({ setup }: PullAnalysis, file: SetupFile, said: string): Diagnosis | undefined {
  const entries = tomlEntries(file).filter(({ path }) => startsWithPath(path, ["plugins", criPluginOf(1)]));
  if (!entries[0] || !/invalid plugin key URI \\?"cri/.test(said)) return undefined;
  const edited = rename(file, entries, criPluginOf(1), criPluginOf(configVersion(file).version));
  const explanation = "This table has its name from config version 1, which containerd refuses in a later version.";
  return blame(
    "config-table",
    { file, line: entries[0].line },
    explanation,
    edited && replaceFile(setup, file, edited),
  );
}

/** Of the settings that are no strings. */
const kinds: Record<string, TomlValue["kind"]> = {
  version: "integer",
  max_concurrent_downloads: "integer",
  insecure_skip_verify: "boolean",
  use_local_image_pull: "boolean",
  endpoint: "array",
  imports: "array",
  disabled_plugins: "array",
};
const keyOf = ({ path }: TomlPair): string => path.at(-1)!;

function hasWrongKind(setting: TomlPair): boolean {
  return setting.path.at(-2) !== "headers" && setting.value.kind !== (kinds[keyOf(setting)] ?? "string");
}

/** A value that only lacks brackets, or has quotes too many, is kept. */
function withRightKind(file: SetupFile, setting: TomlPair): SetupFile | undefined {
  const { value } = setting;
  const wanted = kinds[keyOf(setting)];
  if (value.kind !== "string" || !wanted) return remove(file, setting);
  if (wanted === "array") return replaceSpan(file, value, `[${JSON.stringify(value.text)}]`);
  const spelling = wanted === "integer" ? /^\d+$/ : /^(?:true|false)$/;
  return spelling.test(value.text) ? replaceSpan(file, value, value.text) : remove(file, setting);
}

function badSetting({ setup }: PullAnalysis, file: SetupFile, said: string): Diagnosis | undefined {
  // No other entered the lab, so containerd can have refused no other.
  const settings = tomlPairs(file).filter(({ path }) => placeOf(path, configKeys) === "setting");
  const conflict = /cannot be set when .config_path/.test(said);
  const row = Number(/(?:[Ll]ine |row |\()(\d+)[,: ]/.exec(said)?.[1]);
  const culprit = conflict
    ? settings.find(isConfigPath)
    : (settings.find((setting) => keyOf(setting).includes("_") && said.includes(keyOf(setting))) ??
      // Most versions name neither the key nor its line.
      settings.find(hasWrongKind) ??
      settings.find(({ line }) => line === row));
  if (!culprit) return undefined;
  const explanation = conflict
    ? "config_path cannot stand beside the older registry.mirrors or registry.configs tables, so the CRI plugin does not load."
    : `containerd refuses the value of ${keyOf(culprit)}.`;
  const edited = withRightKind(file, culprit);
  const code = conflict ? "config-conflict" : "config-value";
  return blame(code, { file, line: culprit.line }, explanation, edited && replaceFile(setup, file, edited));
}

export const configRefused: CauseCheck = (analysis) => {
  const { setup, evidence } = analysis;
  const { restart, pull } = evidence;
  const file = mainConfig(setup);
  const noService = /unknown service|Unimplemented/i.test(pull?.message ?? "");
  const refused = !restart.ok && /config|toml|plugin/i.test(`${restart.failure} ${restart.message}`);
  if (!file || !(refused || noService)) return undefined;

  const complaints = restart.journal.split("\n").filter((line) => /containerd: |invalid .*config/.test(line));
  const said = [restart.message, ...complaints].join("\n");
  const configs = setup.files.filter(({ role }) => role === "containerd-config");
  return (
    configs.map((config) => badEncoding(analysis, config) ?? badSyntax(analysis, config)).find(Boolean) ??
    tooNew(analysis, file) ??
    shortName(analysis, file, said) ??
    badSetting(analysis, file, said)
  );
};
