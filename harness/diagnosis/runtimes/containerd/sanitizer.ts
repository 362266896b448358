// Which of containerd's configs may enter a lab, where, and with which values.
import { posix } from "node:path";
import { utf16Encoding } from "../../../formats/text.js";
import { replaceSpan } from "../../../formats/toml.js";
import { filesMatching } from "../../../formats/wildcard.js";
import type { NodeFile } from "../../customer.js";
import { isInTrustStore, isPlainPath, isPlainPattern, isSpareName, toMoved } from "../../sanitize/destinations.js";
import type { FileFormat, PlacedFile, FilePlacement, RuntimeSanitizer } from "../../sanitize/placement.js";
import { certificateFormat } from "../../sanitize/plain-files.js";
import { commandSettings } from "../../sanitize/service-settings.js";
import { tomlSettings } from "../../file-settings.js";
import { copyInLab, missingInLab, type LeftOut } from "../../sanitize/settings.js";
import type { Setup } from "../../setup.js";
import { cleanToml } from "../../sanitize/toml.js";
import type { KeyPattern } from "../../sanitize/toml-keys.js";
import { isSafeToml } from "../../sanitize/verify.js";
import { configKeys, hostsKeys } from "./allowed-keys.js";
import { configOption, criPlugins, loadedConfigs } from "./config.js";
import { harmlessFlags, harmlessInConfig } from "./harmless.js";
import { configPath, containerdService } from "../../../runtimes/containerd/paths.js";
import { namedPaths, type NamedPath } from "./references.js";
import { ownDropIn } from "./start-drop-in.js";

const caFile = /^(?!\/(?!etc\/|usr\/|opt\/|var\/(?:lib|snap)\/|home\/|root\/))(?!.*\.\.)[\w./:@+ \P{ASCII}-]*$/u;

function isConfigPlace(path: string, { destinations }: FilePlacement): boolean {
  if (path.endsWith("/hosts.toml")) return false;
  return destinations.isInDataFolder(path) || (isSpareName(path) && path.endsWith(".toml"));
}

function isHostsPlace(path: string, { destinations }: FilePlacement): boolean {
  const { dir, base } = posix.parse(path);
  const inFolder = destinations.isInDataFolder(path) || /^\/(?:etc|opt)\/[\w-]+\/certs\.d\//.test(path);
  return inFolder && /^hosts?\./i.test(base) && !dir.endsWith("/conf.d");
}

function mayImport(from: string, written: string, placement: FilePlacement): boolean {
  const pattern = posix.resolve(from, "..", written);
  if (written.includes("..") || !isPlainPattern(pattern)) return false;
  if (!isConfigPlace(pattern, placement) && !pattern.startsWith(toMoved("/"))) return false;
  // containerd 1.4 reads a relative pattern from the root folder, where no file of a node ends in .toml.
  const anchored = written.startsWith("/") || !/[*?]/.test(written) || written.endsWith(".toml");
  const formats = placement.formatsWithin(pattern);
  return anchored && formats.length > 0 && formats.every((format) => format === configFormat);
}

function tomlFormat(keys: readonly KeyPattern[]): FileFormat {
  return {
    clean: (draft, file, placement) =>
      cleanToml(draft, {
        keys,
        keepsString(path, text) {
          if (path[0] === "imports") return mayImport(file.path, text, placement);
          // Others may go with settings that are left out, such as the choice of a snapshotter.
          if (path[0] === "disabled_plugins") return criPlugins.includes(text);
          return /^ca(?:_file)?$/.test(path.at(-1)!) ? caFile.test(text) : true;
        },
        mustParse: ["imports"],
      }),
    isSafe: (file) => isSafeToml(file, keys),
  };
}

const configFormat = tomlFormat(configKeys);
const hostsFormat = tomlFormat(hostsKeys);

/** The path for `--config`, if the unit has one and that file was given. */
function placeConfig(placement: FilePlacement): string | undefined {
  const option = configOption(placement.given);
  if (!option) return undefined;
  const isIt = ({ path, role }: NodeFile): boolean => path === option.value && role === "containerd-config";
  if (placement.placed.some(isIt)) return option.value;
  const config = placement.given.find(isIt);
  return config && isPlainPath(config.path) ? placement.move(config, configFormat) : undefined;
}

/** The path by which the lab has what a config names. If one of those files cannot be at its own place, all are moved. */
function pathInLab({ written, absolute, references }: NamedPath, from: PlacedFile, placement: FilePlacement): string {
  const files = references.flatMap(({ pattern, role }) =>
    filesMatching(pattern, placement.given).filter((file) => file.role === role),
  );
  // A file of the trust store is trusted in the lab, and not written.
  const isInPlace = ({ path }: NodeFile): boolean => placement.has(path) && !isInTrustStore(path);
  const isFound = files.every(isInPlace) && (written.startsWith("/") || from.path === from.original);
  if (files.length === 0 || isFound || !isPlainPattern(absolute)) return written;
  for (const file of files) {
    if (file.role === "certificate") placement.move(file, certificateFormat);
    else placement.move(file, file.role === "hosts-toml" ? hostsFormat : configFormat);
  }
  return toMoved(absolute);
}

function redirectPaths(file: PlacedFile, placement: FilePlacement): void {
  for (const { string, paths } of namedPaths({ ...file, path: file.original }).reverse()) {
    const inLab = paths.map((path) => pathInLab(path, file, placement)).join(":");
    if (inLab && inLab !== string.text) file.content = replaceSpan(file, string, JSON.stringify(inLab)).content;
  }
}

/** What the lab lacks of these configs and of each hosts.toml. One that k3s generated is replaced, and so is not judged. */
export function configsLeftOut(configs: readonly NodeFile[], { files }: Setup, inLab: readonly NodeFile[]): LeftOut[] {
  const hosts = files.filter((file) => file.role === "hosts-toml" && copyInLab(file, inLab)?.source === file.source);
  return harmlessInConfig.judge(missingInLab([...configs, ...hosts], inLab, tomlSettings));
}

export const containerdSanitizer: RuntimeSanitizer = {
  packagedFiles: [configPath],

  leftOut(setup, inLab) {
    const configs = loadedConfigs(setup.files);
    const flags = commandSettings(setup).filter(({ path }) => !(configs[0] && /^c(onfig)?$/.test(path.join())));
    return [...configsLeftOut(configs, setup, inLab), ...harmlessFlags.judge(flags)];
  },

  formatAt({ path, role }, placement) {
    if (role === "containerd-config" && isConfigPlace(path, placement)) return configFormat;
    return role === "hosts-toml" && isHostsPlace(path, placement) ? hostsFormat : undefined;
  },

  prepare(placement) {
    const configFile = placeConfig(placement);
    // A file that is moved joins the list, and this loop then reaches it.
    for (const file of placement.placed)
      if ([configFormat, hostsFormat].includes(file.format) && !utf16Encoding(file.content))
        redirectPaths(file, placement);
    const hasUnit = placement.placed.some(({ path }) => path.endsWith(`/${containerdService.unit}`));
    return configFile || hasUnit ? [ownDropIn(configFile, placement.given)] : [];
  },
};
