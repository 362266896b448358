import { parse, TomlError } from "smol-toml";
import type { Diagnosis } from "../../../repro/findings.js";
import type { SetupFile } from "../../../repro/setup.js";
import { blame } from "../../../repro/diagnose/blame.js";
import { imagesTable, mainConfig, tomlLines, type TomlLine } from "../config-edits.js";
import { commentOut, editLine, replaceFile } from "../../../repro/diagnose/edit/files.js";
import { asUtf8, plainText } from "../../../formats/text.js";
import type { CauseCheck, PullAnalysis } from "../../../repro/diagnose/analysis.js";

function firstBadLine({ content }: SetupFile): number | undefined {
  try {
    parse(content.toString());
    return undefined;
  } catch (error) {
    if (error instanceof TomlError) return error.line;
    throw error;
  }
}

const repairs: ((text: string) => string)[] = [
  (text) => text.replace(/[“”‘’](\d+|true|false)[“”‘’]/, "$1"),
  plainText,
  (text) => plainText(text).replace(/^(\s*\[[^\]]*)$/, "$1]"),
  (text) => plainText(text).replace(/^(\s*[\w-]+\s*=\s*\[[^\]]*)$/, "$1]"),
  (text) => plainText(text).replace(/^(\s*[\w-]+)\s*[=:]\s*["']?([^"'[\]\s]+)["']?\s*$/, '$1 = "$2"'),
];

function badSyntax({ setup }: PullAnalysis, file: SetupFile): Diagnosis | undefined {
  const content = asUtf8(file.content);
  if (content !== file.content) {
    const explanation = "The file is saved as UTF-16, which containerd cannot read.";
    return blame("config-syntax", { file }, explanation, replaceFile(setup, file, { ...file, content }));
  }
  const found = firstBadLine(file);
  if (found === undefined) return undefined;
  // A parser notices a missing bracket only on the next line.
  const candidates = [found, found - 1].flatMap((line) =>
    repairs.map((repair) => ({ line, edited: editLine(file, line, repair) })),
  );
  const repaired = candidates.find(({ edited }) => (firstBadLine(edited) ?? Infinity) > found);
  const { line, edited } = repaired ?? { line: found, edited: commentOut(file, found) };
  const explanation = "This line is not valid TOML, or repeats a key or a table, so containerd refuses to start.";
  return blame("config-syntax", { file, line }, explanation, replaceFile(setup, file, edited));
}

function tooNew({ setup, versionIs, evidence }: PullAnalysis, file: SetupFile): Diagnosis | undefined {
  const newest = versionIs("<2") ? 2 : versionIs("<2.3") ? 3 : 4;
  const lines = tomlLines(file);
  const declaration = lines.find(({ key, table }) => key === "version" && !table);
  if (!declaration || imagesTable(file).version <= newest) return undefined;
  let edited = editLine(file, declaration.line, (text) => text.replace(/\d+/, String(newest)));
  for (const { line } of lines.filter(
    ({ isHeader, table }) => newest === 2 && isHeader && table.includes("images.registry"),
  ))
    edited = editLine(edited, line, (text) => text.replace("cri.v1.images", "grpc.v1.cri"));
  const explanation = `containerd ${evidence.containerd} reads a config of version ${newest} at most.`;
  return blame("config-version", { file, line: declaration.line }, explanation, replaceFile(setup, file, edited));
}

/** How a value starts, for the settings that are no strings. */
const valueStarts: Record<string, RegExp> = {
  version: /^\d/,
  max_concurrent_downloads: /^\d/,
  insecure_skip_verify: /^(true|false)/,
  use_local_image_pull: /^(true|false)/,
  endpoint: /^\[/,
  imports: /^\[/,
  disabled_plugins: /^\[/,
};

function hasWrongType({ key, text, table }: TomlLine): boolean {
  if (!key || table.endsWith(".headers")) return false;
  return !(valueStarts[key] ?? /^["'{]/).test(text.slice(text.indexOf("=") + 1).trimStart());
}

/** A value that only lacks brackets, or has quotes too many, is kept. */
function withRightType(file: SetupFile, culprit: TomlLine): SetupFile {
  const { line, text } = culprit;
  const mended = [text.replace(/["'](\d+|true|false)["']/, "$1"), text.replace(/(["']).*\1/, "[$&]")].find(
    (other) => hasWrongType(culprit) && !hasWrongType({ ...culprit, text: other }),
  );
  return mended ? editLine(file, line, () => mended) : commentOut(file, line);
}

function badSetting({ setup }: PullAnalysis, file: SetupFile, said: string): Diagnosis | undefined {
  const lines = tomlLines(file);
  const shortName =
    /invalid plugin key URI \\?"cri/.test(said) &&
    lines.filter(({ isHeader, table }) => isHeader && /^plugins\.cri\b/.test(table));
  if (shortName && shortName[0]) {
    const rename = (text: string): string => text.replace(/plugins\.["']?cri["']?/, imagesTable(file).table);
    const edited = shortName.reduce((current, { line }) => editLine(current, line, rename), file);
    const explanation = "This table has its name from config version 1, which containerd refuses in a later version.";
    return blame("config-table", { file, line: shortName[0].line }, explanation, replaceFile(setup, file, edited));
  }
  const conflict = /cannot be set when .config_path/.test(said);
  const row = Number(/(?:[Ll]ine |row |\()(\d+)[,: ]/.exec(said)?.[1]);
  const culprit = conflict
    ? lines.find(({ key, table }) => key === "config_path" && table.endsWith(".registry"))
    : (lines.find(({ key }) => key && key.includes("_") && said.includes(key)) ??
      // Most versions name neither the key nor its line.
      lines.find(hasWrongType) ??
      lines.find(({ line, key }) => key && line === row));
  if (!culprit) return undefined;
  const explanation = conflict
    ? "config_path cannot stand beside the older registry.mirrors or registry.configs tables, so the CRI plugin does not load."
    : `containerd refuses the value of ${culprit.key}.`;
  const mended = replaceFile(setup, file, withRightType(file, culprit));
  return blame(conflict ? "config-conflict" : "config-value", { file, line: culprit.line }, explanation, mended);
}

export const configRefused: CauseCheck = (analysis) => {
  const { setup, evidence } = analysis;
  const { restart, pull } = evidence;
  const file = mainConfig(setup);
  const noService = /unknown service|Unimplemented/i.test(pull?.message ?? "");
  const refused = !restart.ok && /config|toml|plugin/i.test(`${restart.failure} ${restart.message}`);
  if (!file || !(refused || noService)) return undefined;

  const complaints = restart.journal.split("\n").filter((line) => /containerd: |invalid .*config/.test(line));
  const configs = setup.files.filter(({ role }) => role === "containerd-config");
  return (
    configs.map((config) => badSyntax(analysis, config)).find(Boolean) ??
    tooNew(analysis, file) ??
    badSetting(analysis, file, [restart.message, ...complaints].join("\n"))
  );
};
