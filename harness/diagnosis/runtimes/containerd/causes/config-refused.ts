import { byteOrderMark } from "../../../../formats/bytes.js";
import { asUtf8, utf16Encoding } from "../../../../formats/text.js";
import {
  pairAt,
  replaceSpan,
  startsWithPath,
  tomlEntries,
  tomlPairs,
  type TomlPair,
  type TomlValue,
} from "../../../../formats/toml.js";
import type { CauseCheck, PullAnalysis } from "../../../analysis/analysis.js";
import { blame, touching } from "../../../analysis/blame.js";
import { replaceFile } from "../../../edit/files.js";
import { removeToml, rename } from "../../../edit/toml.js";
import type { Diagnosis } from "../../../findings.js";
import { allowedAs } from "../../../sanitize/toml-keys.js";
import type { Setup, SetupFile } from "../../../setup.js";
import { isInRange } from "../../versions.js";
import { configKeys } from "../allowed-keys.js";
import { configVersion, mainConfig } from "../config-edits.js";
import { criPluginOf, loadedConfigs } from "../config.js";
import { isOlderTable, moveToHostsFiles } from "../older-tables.js";
import { versionsWith } from "../versions-with.js";
import { isNewerThanLab, newerImport, refusingNewerImports } from "../versions.js";
import { syntaxFault } from "./toml-syntax.js";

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
  const syntax = syntaxFault(file);
  if (!syntax) return undefined;
  const { line, fault, edited, caveats = [] } = syntax;
  const explanation = `${fault}, so containerd refuses to start.`;
  return blame("config-syntax", { file, line }, explanation, edited && replaceFile(setup, file, edited), ...caveats);
}

function conflict(analysis: PullAnalysis, said: string): Diagnosis | undefined {
  if (!/cannot be set when .config_path/.test(said)) return undefined;
  const [place] = loadedConfigs(analysis.setup.files).flatMap((file) =>
    tomlEntries(file)
      .filter(isOlderTable)
      .map(({ line }) => ({ file, line })),
  );
  const explanation =
    "The older registry.mirrors and registry.configs.HOST.tls tables cannot be used together with config_path, so the CRI plugin does not load.";
  return place && touching(blame("config-conflict", place, explanation, moveToHostsFiles(analysis)), "mirrors", "tls");
}

function tooNew({ setup, versionIs, evidence }: PullAnalysis, file: SetupFile): Diagnosis | undefined {
  const newest = versionIs("<2") ? 2 : versionIs(versionsWith.configVersion4) ? 4 : 3;
  // The lab's version is too old for this customer, which is no fault of theirs.
  if (setup.runtimeVersion && isNewerThanLab(setup) && configVersion(file).version <= 4) return undefined;
  const declaration = pairAt(file, ["version"]);
  if (!declaration || configVersion(file).version <= newest) return undefined;
  const lowered = replaceSpan(file, declaration.value, String(newest));
  const ofRegistries = tomlEntries(lowered).filter(({ path }) => path[2] === "registry");
  const edited = (newest === 2 && rename(lowered, ofRegistries, criPluginOf(3), criPluginOf(2))) || lowered;
  const explanation = `containerd ${evidence.containerd} reads a config of version ${newest} at most.`;
  return blame("config-version", { file, line: declaration.line }, explanation, replaceFile(setup, file, edited));
}

function importTooNew(setup: Setup): Diagnosis | undefined {
  const { root, imported: file } = newerImport(setup) ?? {};
  const declaration = file && pairAt(file, ["version"]);
  if (!root || !declaration) return undefined;
  const { version } = configVersion(root);
  // Version 1 has other names for the tables.
  const mended =
    version > 1 ? replaceFile(setup, file, replaceSpan(file, declaration.value, String(version))) : undefined;
  const explanation = `This import declares config version ${configVersion(file).version}, and ${root.path} declares ${version}. containerd 2.3.0 to 2.3.4 do not start if an import's version is the higher one.`;
  return blame("drop-in-version", { file, line: declaration.line }, explanation, mended);
}

export const refusedByVersion = (setup: Setup): Diagnosis | undefined =>
  isInRange(setup.runtimeVersion, refusingNewerImports) ? importTooNew(setup) : undefined;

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

/** The TOML type of each setting that is not a string. */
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
  if (value.kind !== "string" || !wanted) return removeToml(file, setting);
  if (wanted === "array") return replaceSpan(file, value, `[${JSON.stringify(value.text)}]`);
  const spelling = wanted === "integer" ? /^\d+$/ : /^(?:true|false)$/;
  return spelling.test(value.text) ? replaceSpan(file, value, value.text) : removeToml(file, setting);
}

function badSetting({ setup }: PullAnalysis, file: SetupFile, said: string): Diagnosis | undefined {
  // Only the allowed settings entered the lab, so containerd can have refused only one of those.
  const settings = tomlPairs(file).filter(({ path }) => allowedAs(path, configKeys) === "setting");
  const row = Number(/(?:[Ll]ine |row |\()(\d+)[,: ]/.exec(said)?.[1]);
  const culprit =
    settings.find((setting) => keyOf(setting).includes("_") && said.includes(keyOf(setting))) ??
    // Most versions name neither the key nor its line.
    settings.find(hasWrongKind) ??
    settings.find(({ line }) => line === row);
  if (!culprit) return undefined;
  const explanation = `containerd refuses the value of ${keyOf(culprit)}.`;
  const edited = withRightKind(file, culprit);
  return blame("config-value", { file, line: culprit.line }, explanation, edited && replaceFile(setup, file, edited));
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
    (said.includes("drop-in config version") ? importTooNew(setup) : undefined) ??
    tooNew(analysis, file) ??
    shortName(analysis, file, said) ??
    conflict(analysis, said) ??
    badSetting(analysis, file, said)
  );
};
