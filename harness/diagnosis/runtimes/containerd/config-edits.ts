import { asUtf8 } from "../../../formats/text.js";
import { formatKey, pairAt, scalarsOf, startsWithPath, tomlEntries, tomlPairs } from "../../../formats/toml.js";
import type { Background } from "../../analysis/analysis.js";
import { addFile, insertAfter, replaceFile } from "../../edit/files.js";
import { setValue } from "../../edit/toml.js";
import type { Setup, SetupFile } from "../../setup.js";
import { configOption, criPluginOf, criPlugins, loadedConfigs, registrySettings } from "./config.js";
import { configPath } from "../../../runtimes/containerd/paths.js";

/** The config that containerd starts with, converted to UTF-8 for reading and editing. */
export function mainConfig({ files }: Setup): SetupFile | undefined {
  const { configFile } = registrySettings(files);
  const file = files.find(({ path }) => path === configFile);
  return file && { ...file, content: asUtf8(file.content) };
}

/** The version that the file declares, or else the one that its tables are named for. */
export function configVersion(file: SetupFile | undefined): { version: number; declared: boolean } {
  const declaration = file && pairAt(file, ["version"]);
  const version = Number(declaration && scalarsOf(declaration.value)[0]?.text);
  if (version >= 0) return { version, declared: true };
  const plugins = (file ? tomlEntries(file) : []).flatMap(({ path }) => (path[0] === "plugins" && path[1]) || []);
  return { version: plugins.some((name) => !name.startsWith("io.")) ? 1 : 2, declared: false };
}

/** Sets a key of the CRI plugin's, such as `registry.config_path`. `value` is TOML. */
export function setImageSetting(setup: Setup, key: string[], value: string): Setup | undefined {
  const main = mainConfig(setup);
  const { version, declared } = configVersion(main);
  const table = ["plugins", criPluginOf(version)];
  const path = [...table, ...key];
  // Before 2.0, an import's table for a plugin replaces the whole of the main file's.
  const imports = loadedConfigs(setup.files).slice(1);
  const file = imports.findLast((one) => tomlEntries(one).some((entry) => startsWithPath(entry.path, table))) ?? main;
  if (!file) {
    const lines = ["version = 2", `[${formatKey(path.slice(0, -1))}]`, `  ${key.at(-1)} = ${value}`];
    return addFile(setup, configOption(setup.files)?.value ?? configPath, "containerd-config", lines);
  }
  // A file that declares no version is of version 1, in which the long table names mean nothing.
  const needsVersion = file === main && version === 2 && !declared;
  const edited = setValue(needsVersion ? insertAfter(file, 0, ["version = 2"]) : file, path, value);
  return edited && replaceFile(setup, file, edited);
}

/** A pair in a table of the CRI plugin's, under any of its names. */
export interface CriSetting {
  file: SetupFile;
  line: number;
  /** Below the plugin's name, such as `registry.config_path`. */
  key: string[];
  /** Its value, or the items of its array. */
  texts: string[];
  /** The table's name is one that this containerd reads in a config of this version. */
  isRead: boolean;
}

export function criSettings({ setup, versionIs }: Pick<Background, "setup" | "versionIs">): CriSetting[] {
  const { version, declared } = configVersion(mainConfig(setup));
  const stated = declared ? version : 1;
  // From 2.0 an older config is migrated, which leaves tables with newer names as they are.
  const read = versionIs(">=2") ? criPlugins.slice(criPlugins.indexOf(criPluginOf(stated))) : [criPluginOf(stated)];
  return loadedConfigs(setup.files).flatMap((saved) => {
    const file = { ...saved, content: asUtf8(saved.content) };
    return tomlPairs(file).flatMap((pair) => {
      const [root, plugin = "", ...key] = pair.path;
      if (root !== "plugins" || !criPlugins.includes(plugin) || pair.value.kind === "table") return [];
      const texts = scalarsOf(pair.value).map(({ text }) => text);
      return { file, line: pair.line, key, texts, isRead: read.includes(plugin) };
    });
  });
}
