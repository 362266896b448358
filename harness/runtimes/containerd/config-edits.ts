import { asUtf8 } from "../../formats/text.js";
import { formatKey, pairAt, scalarsOf, tomlEntries } from "../../formats/toml.js";
import { addFile, insertAfter, replaceFile } from "../../repro/diagnose/edit/files.js";
import { setValue } from "../../repro/diagnose/edit/toml.js";
import type { Setup, SetupFile } from "../../repro/setup.js";
import { configOption, criPluginOf, registrySettings } from "./config.js";
import { configPath } from "./paths.js";

/** As UTF-8, which is how it is read and edited. */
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
  const file = mainConfig(setup);
  const { version, declared } = configVersion(file);
  const path = ["plugins", criPluginOf(version), ...key];
  if (!file) {
    const lines = ["version = 2", `[${formatKey(path.slice(0, -1))}]`, `  ${key.at(-1)} = ${value}`];
    return addFile(setup, configOption(setup.files)?.value ?? configPath, "containerd-config", lines);
  }
  // A file that declares no version is of version 1, in which the long table names mean nothing.
  const edited = setValue(version === 2 && !declared ? insertAfter(file, 0, ["version = 2"]) : file, path, value);
  return edited && replaceFile(setup, file, edited);
}
