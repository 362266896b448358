// The folders of hosts.toml files: which of them a pull reads, and what they say.
import { posix } from "node:path";
import { intendedToml } from "../../../formats/intent/toml.js";
import type { FileOnNode } from "../../../formats/node-file.js";
import { pairAt } from "../../../formats/toml.js";
import type { NodeFile } from "../../customer.js";
import { isSameRegistry } from "../../match/same-registry.js";
import type { Puller } from "../../match/spelling.js";
import type { Setup, SetupFile } from "../../setup.js";
import { criSettings } from "./config-edits.js";
import { registrySettings } from "./config.js";
import { versionsWith } from "./versions-with.js";
import { dockersHostsFolder, hostsFolder } from "../../../runtimes/containerd/paths.js";

const folderOf = ({ path }: FileOnNode): string => posix.basename(posix.dirname(path));
export const rootOf = ({ path }: FileOnNode): string => posix.dirname(posix.dirname(path));

export const isCommand = ({ client }: Setup): boolean => client === "ctr" || client === "nerdctl";

export function serverOf(file: FileOnNode): string | undefined {
  const server = pairAt(intendedToml(file), ["server"])?.value;
  return server?.kind === "string" ? server.text : undefined;
}

export function mirrorUrls(files: readonly NodeFile[]): string[] {
  const servers = files
    .filter(({ role }) => role === "hosts-toml")
    .flatMap((file) => {
      const server = serverOf(file);
      const isOwn = !server?.startsWith("http://") && isSameRegistry(server ?? "", folderOf(file));
      return server && !isOwn ? server : [];
    });
  return [...registrySettings(files).mirrors.map(({ url }) => url), ...servers];
}

export function withoutHostsDir(args: readonly string[]): string[] {
  return args.filter((flag, at) => !flag.startsWith("--hosts-dir") && args[at - 1] !== "--hosts-dir");
}

/** The hosts folders of ctr or nerdctl, which never read config_path. */
export function commandRoots({ client, clientArgs }: Setup): string[] {
  const given = clientArgs.flatMap((flag, at) =>
    clientArgs[at - 1] === "--hosts-dir" ? flag : (/^--hosts-dir=(.+)/.exec(flag)?.[1] ?? []),
  );
  if (client === "ctr") return given.slice(-1).map((root) => posix.resolve("/", root));
  const listed = given.flatMap((list) => list.split(",")).map((root) => posix.resolve("/", root));
  return listed.length > 0 ? listed : [hostsFolder, dockersHostsFolder];
}

/** The hosts folders that config_path names. */
export function rootsSet(puller: Puller): string[] {
  const setting = criSettings(puller).findLast(({ key, isRead }) => isRead && key.join() === "registry,config_path");
  return (setting?.texts[0] ?? "").split(":").flatMap((root) => (root ? posix.resolve("/", root) : []));
}

/** The usual values of the settings that otherwise force a local pull: CheckLocalImagePullConfigs in internal/cri/config/config.go. */
const transferDefaults = {
  use_local_image_pull: "false",
  disable_snapshot_annotations: "true",
  discard_unpacked_layers: "false",
  image_pull_with_sync_fs: "false",
  max_concurrent_downloads: "3",
};

function hasRegistryTable(puller: Puller, ...tables: string[]): boolean {
  return criSettings(puller).some(({ key, isRead }) => isRead && key[0] === "registry" && tables.includes(key[1]!));
}

/** Whether the CRI plugin pulls by itself. The transfer service, which does otherwise, does not split config_path at colons. */
export function pullsLocally(puller: Puller): boolean {
  if (!puller.versionIs(versionsWith.transferService) || hasRegistryTable(puller, "mirrors", "configs", "auths"))
    return true;
  const settings = criSettings(puller).filter(({ isRead }) => isRead);
  return Object.entries(transferDefaults).some(
    ([name, usual]) => (settings.findLast(({ key }) => key.at(-1) === name)?.texts[0] ?? usual) !== usual,
  );
}

/** The folders in which this pull looks for its registry's folder. */
export function rootsRead(puller: Puller): string[] {
  if (isCommand(puller.setup)) return commandRoots(puller.setup);
  if (puller.versionIs("<1.5")) return [];
  const roots = rootsSet(puller);
  // The default has a colon, so only a local pull finds anything by it.
  const getsDefault =
    puller.versionIs(versionsWith.defaultConfigPath) && pullsLocally(puller) && !hasRegistryTable(puller, "mirrors");
  return roots.length === 0 && getsDefault ? [hostsFolder, dockersHostsFolder] : roots;
}

/** The names that a registry's folder may have, in the order in which they are tried. */
export function folderNames(registry: string, hasDefault: boolean): string[] {
  return [registry.replace(/:(\d+)$/, "_$1_"), registry, ...(hasDefault ? ["_default"] : [])];
}

/** The first folder that exists is the only one that is read. */
export function firstFolder(files: readonly NodeFile[], roots: string[], names: string[]): string | undefined {
  return roots
    .flatMap((root) => names.map((name) => posix.join(root, name)))
    .find((folder) => files.some(({ path }) => posix.dirname(path) === folder));
}

export function folderRead(puller: Puller): string | undefined {
  const { setup, image, versionIs } = puller;
  return firstFolder(
    setup.files,
    rootsRead(puller),
    folderNames(image.registry, versionIs(versionsWith.defaultFolder)),
  );
}

export function hostsFileRead(puller: Puller): SetupFile | undefined {
  const folder = folderRead(puller);
  return folder ? puller.setup.files.find(({ path }) => path === `${folder}/hosts.toml`) : undefined;
}

/** Whether CRI takes its hosts from `registry.mirrors` and `registry.configs`, beside which config_path is refused. */
export function usesOlderTables(puller: Puller): boolean {
  if (isCommand(puller.setup) || rootsRead(puller).length > 0) return false;
  const isOlder = ([, table, , part]: string[]): boolean =>
    table === "mirrors" || (part === "tls" && puller.versionIs("<2"));
  return puller.versionIs("<1.5") || criSettings(puller).some(({ key, isRead }) => isRead && isOlder(key));
}
