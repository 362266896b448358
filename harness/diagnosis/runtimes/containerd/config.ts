import { posix } from "node:path";
import { configPath as defaultConfigFile, containerdService } from "../../../runtimes/containerd/paths.js";
import type { NodeFile } from "../../customer.js";
import { filesMatching } from "../../../formats/wildcard.js";
import { serviceCommand } from "../../../formats/systemd/command.js";
import { intendedToml } from "../../../formats/intent/toml.js";
import { asUtf8 } from "../../../formats/text.js";
import { scalarsOf, tomlEntries, tomlPairs } from "../../../formats/toml.js";
import type { Placed } from "../../../formats/node-file.js";
import { firstOfEach } from "../../../evidence/groups-of.js";

export interface Mirror {
  registry: string;
  url: string;
  file: string;
  line: number;
  kind: "hosts-toml" | "config";
}

interface RegistrySettings {
  /** The config that containerd starts with, if it is among the files. */
  configFile?: string;
  configPath?: Placed;
  sandboxImage?: Placed;
  /** Those of every hosts.toml, whether containerd is told of its folder or not. */
  mirrors: Mirror[];
}

/** The CRI plugin's name in versions 1, 2 and 3 of the config. */
export const criPlugins = ["cri", "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.images"];

export function criPluginOf(version: number): string {
  return criPlugins[Math.min(Math.max(version, 1), criPlugins.length) - 1]!;
}

export function sandboxKeyOf(version: number): string[] {
  return version >= 3 ? ["pinned_images", "sandbox"] : ["sandbox_image"];
}

export function isSandboxKey(key: readonly string[]): boolean {
  return [2, 3].some((version) => sandboxKeyOf(version).join() === key.join());
}

/** Lists each plain value of the file, including each item of an array. */
function valuesOf({ path: file, content }: NodeFile): (Placed & { path: string[] })[] {
  return tomlPairs({ path: file, content: asUtf8(content) }).flatMap(({ path, value }) =>
    scalarsOf(value).map(({ text, line }) => ({ path, value: text, file, line })),
  );
}

/** The `--config` of the unit's ExecStart=, read as data. */
export function configOption(files: readonly NodeFile[]): Placed | undefined {
  const command = serviceCommand(containerdService.unit, files);
  const words = command.map(({ value }) => value);
  const at = words.findLastIndex((word) => /^--?(?:c|config)(?:=|$)/.test(word));
  const value = at < 0 ? undefined : (/=(.*)/s.exec(words[at]!)?.[1] ?? words[at + 1]);
  return value ? { value: posix.resolve("/", value), file: command[0]!.file, line: command[0]!.line } : undefined;
}

/** The config that containerd starts with, and then those that it imports. */
export function loadedConfigs<File extends NodeFile>(files: readonly File[]): File[] {
  const configs = files.filter(({ role }) => role === "containerd-config");
  const wanted = configOption(files)?.value ?? defaultConfigFile;
  // A set grows while it is walked, and takes each import once.
  const loaded = new Set(configs.filter(({ path }) => path === wanted).slice(0, 1));
  for (const config of loaded)
    for (const { value } of valuesOf(config).filter(({ path }) => path[0] === "imports"))
      for (const file of filesMatching(posix.resolve(config.path, "..", value), configs)) loaded.add(file);
  return [...loaded];
}

export function registrySettings(files: readonly NodeFile[]): RegistrySettings {
  const configs = loadedConfigs(files);
  const settings: RegistrySettings = { ...(configs[0] && { configFile: configs[0].path }), mirrors: [] };
  for (const { path, ...placed } of configs.flatMap(valuesOf)) {
    const [root, plugin = "", ...rest] = path;
    if (root !== "plugins" || !criPlugins.includes(plugin) || !placed.value) continue;
    const key = rest.join(" ");
    if (key === "registry config_path") settings.configPath = placed;
    if (isSandboxKey(rest)) settings.sandboxImage = placed;
    const registry = /^registry mirrors (\S+) endpoint$/.exec(key)?.[1];
    const { value: url, file, line } = placed;
    if (registry) settings.mirrors.push({ registry, url, file, line, kind: "config" });
  }

  for (const hosts of files.filter(({ role }) => role === "hosts-toml")) {
    const registry = posix.basename(posix.dirname(hosts.path));
    const entries = tomlEntries(intendedToml(hosts)).filter(({ path }) => path[0] === "host" && path[1]);
    for (const { path, line } of firstOfEach(entries, ({ path }) => path[1]))
      settings.mirrors.push({ registry, url: path[1]!, file: hosts.path, line, kind: "hosts-toml" });
  }
  return settings;
}
