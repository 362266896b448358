// Why a pull does not read a file that was written for its registry.
import { readToml, startsWithPath, tomlEntries } from "../../../../formats/toml.js";
import type { PullAnalysis } from "../../../analysis/analysis.js";
import { blame, type FileLine } from "../../../analysis/blame.js";
import { insertAfter, replaceFile } from "../../../edit/files.js";
import type { Diagnosis } from "../../../findings.js";
import { blameSlip } from "../../../match/index.js";
import { isExact, matchesOf } from "../../../match/matches.js";
import type { Match } from "../../../match/spelling.js";
import type { Setup, SetupFile } from "../../../setup.js";
import { configVersion, criSettings, mainConfig } from "../config-edits.js";
import { criPluginOf, loadedConfigs } from "../config.js";
import { folderRead, isCommand, pullsLocally, rootOf, rootsRead, usesOlderTables } from "../hosts.js";
import { readHostsFrom } from "../remedies.js";
import { configPathSpelling } from "../spellings.js";
import { versionsWith } from "../versions-with.js";
import { syntaxFault } from "./toml-syntax.js";

function byCommand(analysis: PullAnalysis, file: SetupFile): Diagnosis | undefined {
  const { setup } = analysis;
  const root = rootOf(file);
  if (rootsRead(analysis).includes(root)) return undefined;
  const explanation = `${setup.client} does not read the CRI plugin's config_path, and no --hosts-dir sends it to ${root}, so it never reads ${file.path}.`;
  return { ...blame("ctr-no-hosts-dir", undefined, explanation), remedy: readHostsFrom(setup, root) };
}

/** Before 2.0, the last import that has a table for a plugin replaces all that earlier files set for it. */
function replacingImport({ setup, versionIs }: PullAnalysis, setting: FileLine): FileLine | undefined {
  if (!versionIs("<2")) return undefined;
  const table = ["plugins", criPluginOf(configVersion(mainConfig(setup)).version)];
  const tables = loadedConfigs(setup.files).flatMap((file) => {
    const entry = tomlEntries(file).find(({ path }) => startsWithPath(path, table));
    return entry ? { file, line: entry.line } : [];
  });
  const last = tables.at(-1);
  return last?.file.path === setting.file.path ? undefined : last;
}

/** The transfer service has a config_path of its own. */
function slippedConfigPath(analysis: PullAnalysis): Match | undefined {
  const matches = matchesOf([configPathSpelling], { want: "mirror", host: analysis.image.registry }, analysis);
  return matches.find((match) => !isExact(match) && !match.path.some((name) => name.includes("transfer")));
}

function byCri(analysis: PullAnalysis, place: FileLine, inOlderTables: () => Setup | undefined): Diagnosis | undefined {
  const { setup, versionIs } = analysis;
  const root = rootOf(place.file);
  if (versionIs("<1.5")) {
    const explanation =
      "containerd 1.4 has no config_path and reads no hosts.toml. It takes a registry's settings only from config.toml.";
    return blame("hosts-toml-unsupported", place, explanation, inOlderTables());
  }
  const roots = rootsRead(analysis);
  const settings = criSettings(analysis).filter(({ key }) => key.join() === "registry,config_path");
  const config = mainConfig(setup);
  const setting = settings.findLast(({ isRead }) => isRead) ?? (config && { file: config });
  // containerd refuses config_path beside the older tables.
  const mended = usesOlderTables(analysis) ? inOlderTables() : readHostsFrom(setup, root)?.setup;
  const ignored = settings.findLast(({ isRead, texts }) => !isRead && texts[0]);
  if (roots.length === 0 && ignored) {
    const explanation =
      "config_path is in a table that does not exist in this file's config version, so containerd ignores it.";
    return blame("config-table", ignored, explanation, mended);
  }
  const unread = `containerd never reads ${place.file.path}`;
  const pathSet = settings.findLast(({ isRead, texts }) => isRead && texts[0]);
  const replacing = pathSet && replacingImport(analysis, pathSet);
  if (replacing) {
    const explanation = `Before containerd 2.0, an import's table for the CRI plugin replaces the whole of the earlier one. That drops the config_path of ${pathSet.file.path}, so ${unread}.`;
    return blame("import-replaces-table", replacing, explanation, mended);
  }
  const slipped = roots.length === 0 && slippedConfigPath(analysis);
  if (slipped) {
    const mayCorrect = (): boolean => slipped.value === root && !usesOlderTables(analysis);
    return blameSlip(slipped, analysis, { mayCorrect, satisfy: () => mended && { setup: mended } });
  }
  if (roots.length === 0)
    return blame("no-config-path", setting ?? place, `config_path is not set, so ${unread}.`, mended);
  if (!roots.includes(root))
    return blame("wrong-config-path", setting, `config_path does not name ${root}, so ${unread}.`, mended);
  if (roots.length === 1 || pullsLocally(analysis)) return undefined;
  const explanation =
    "config_path has folders joined by a colon, which containerd 2.1 and later read as the name of a single folder.";
  return blame("config-path-list", setting, explanation, mended);
}

function refused(analysis: PullAnalysis, file: SetupFile): Diagnosis | undefined {
  const { setup, versionIs } = analysis;
  if (file.path !== `${folderRead(analysis)}/hosts.toml`) return undefined;
  const outcome = "so containerd logs an error and pulls as if the file were not there";
  const syntax = syntaxFault(file);
  if (syntax) {
    const { line, fault, edited } = syntax;
    return blame("hosts-syntax", { file, line }, `${fault}, ${outcome}.`, edited && replaceFile(setup, file, edited));
  }
  const hasHosts = tomlEntries(file).some(({ path }) => path[0] === "host");
  if (hasHosts || readToml(file).statements.length === 0 || versionIs(versionsWith.optionalHostTable)) return undefined;
  const explanation = `The file has no [host] table, which this version demands, ${outcome}.`;
  return blame(
    "hosts-syntax",
    { file },
    explanation,
    replaceFile(setup, file, insertAfter(file, Infinity, ["[host]"])),
  );
}

/** `inOlderTables` says what the file says, for a containerd that cannot be given config_path. */
export function hostsUnread(
  analysis: PullAnalysis,
  place: FileLine,
  inOlderTables: () => Setup | undefined,
): Diagnosis | undefined {
  const { file } = place;
  const unreached = isCommand(analysis.setup) ? byCommand(analysis, file) : byCri(analysis, place, inOlderTables);
  return unreached ?? refused(analysis, file);
}
