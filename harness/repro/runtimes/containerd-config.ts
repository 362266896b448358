// What the lab's containerd must be told, to do as the customer's did.
import { authorityOf } from "../../formats/registry-address.js";
import { utf16Encoding } from "../../formats/text.js";
import { pairAt, readToml, replaceSpan, scalarsOf, tomlEntries, tomlPairs } from "../../formats/toml.js";
import type { NodeFile } from "../../diagnosis/customer.js";
import { rename, setValue } from "../../diagnosis/edit/toml.js";
import { ownFile } from "../../diagnosis/own-files.js";
import type { Network, Setup } from "../../diagnosis/setup.js";
import { configVersion } from "../../diagnosis/runtimes/containerd/config-edits.js";
import {
  criPluginOf,
  loadedConfigs,
  registrySettings,
  sandboxKeyOf,
} from "../../diagnosis/runtimes/containerd/config.js";
import { configPath } from "../../runtimes/containerd/paths.js";
import { isNewerThanLab, olderConfig } from "../../diagnosis/runtimes/containerd/versions.js";

export const parses = (file: NodeFile): boolean => !utf16Encoding(file.content) && !readToml(file).errorLine;

function lowered(file: NodeFile): NodeFile {
  const declaration = pairAt(file, ["version"]);
  const isNewer = declaration && configVersion(file).version === olderConfig + 1;
  return isNewer ? replaceSpan(file, declaration.value, String(olderConfig)) : file;
}

/** The sanitizer leaves a part of runc's tables. Once the file parses they have no bearing, and a part would break runc. */
function withoutRuntimes(file: NodeFile): NodeFile {
  return readToml(file)
    .statements.filter(({ path }) => path[0] === "plugins" && path[2] === "containerd" && path[3] === "runtimes")
    .reduceRight((edited, statement) => replaceSpan(edited, statement, ""), file);
}

/** The lab's mirrors serve at /v2 alone. A path that would get /v2 twice stays, since no mirror serves that. */
export function withoutMirrorPaths(file: NodeFile, { webSites = [] }: Network): NodeFile {
  const leadsToWebPage = (url: string): boolean =>
    webSites.includes(authorityOf(url)) && !url.includes(`${authorityOf(url)}/v2`);
  const atRoot = (url: string): string => (leadsToWebPage(url) ? url : url.replace(/(?<![:/])\/.+/, "/v2"));
  const endpoints = tomlPairs(file)
    .filter(({ path }) => path.at(-1) === "endpoint")
    .flatMap(({ value }) => scalarsOf(value).filter(({ text }) => /\/v2\b/.test(text)));
  let edited = endpoints.reduceRight((so, url) => replaceSpan(so, url, JSON.stringify(atRoot(url.text))), file);
  for (const { url } of registrySettings([file]).mirrors.filter(({ kind }) => kind === "hosts-toml")) {
    const override = pairAt(file, ["host", url, "override_path"]);
    const isWhole = override && scalarsOf(override.value)[0]?.text === "true";
    if (isWhole ?? !/\/v2\/./.test(url)) edited = rename(edited, tomlEntries(edited), url, atRoot(url)) ?? edited;
  }
  return edited;
}

/** Sets a key of the CRI plugin's that the config leaves at a default, which the lab's version does not share. */
function withDefault(files: NodeFile[], keyOf: (version: number) => string[], value: string): NodeFile[] {
  const configs = loadedConfigs(files);
  const blank = ownFile(configPath, "containerd-config", ["version = 2"]);
  const [main = blank] = configs;
  if (![main, ...configs].every(parses)) return files;
  const { version, declared } = configVersion(main);
  const stated = declared ? version : 1;
  const path = ["plugins", criPluginOf(stated), ...keyOf(stated)];
  const isSet = configs.map((file) => pairAt(file, path)).some((pair) => pair && scalarsOf(pair.value)[0]?.text);
  const edited = !isSet && setValue(main, path, JSON.stringify(value));
  return edited ? [...files.filter((file) => file.path !== main.path), edited] : files;
}

export function adaptToLab(setup: Setup, safe: NodeFile[]): NodeFile[] {
  const isNewer = isNewerThanLab(setup);
  let files = safe.map((file) => {
    if (!["containerd-config", "hosts-toml"].includes(file.role) || !parses(file)) return file;
    return withoutMirrorPaths(withoutRuntimes(isNewer ? lowered(file) : file), setup.network);
  });
  if (setup.client === "sandbox") files = withDefault(files, sandboxKeyOf, setup.image);
  return files;
}
