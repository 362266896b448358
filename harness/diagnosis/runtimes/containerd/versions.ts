// What changed between containerd's versions in how it pulls. Each source is a path in containerd/containerd.
import { posix } from "node:path";
import { parseReference } from "../../../formats/image-reference.js";
import { tomlEntries } from "../../../formats/toml.js";
import type { NodeFile } from "../../customer.js";
import type { Setup, SetupFile } from "../../setup.js";
import { isInRange, type VersionDifference } from "../versions.js";
import { configVersion, criSettings } from "./config-edits.js";
import { loadedConfigs } from "./config.js";
import type { Puller } from "../../match/spelling.js";
import { folderRead, hostsFileRead, isCommand, pullsLocally, rootsRead, rootsSet } from "./hosts.js";
import { versionsWith } from "./versions-with.js";

/** The newest config version that containerd reads before 2.3. */
export const olderConfig = 3;

/** A config of version 4 shows 2.3 or later, if nothing else tells the version. */
export function programVersion({ runtimeVersion, files }: Pick<Setup, "runtimeVersion" | "files">): string | undefined {
  const isNew = (file: NodeFile): boolean => configVersion(file).version === olderConfig + 1;
  return runtimeVersion ?? (loadedConfigs(files).some(isNew) ? "2.3.4" : undefined);
}

/** Whether the customer's containerd reads a config of version 4, and the lab's does not. */
export function isNewerThanLab(setup: Setup): boolean {
  return (
    isInRange(programVersion(setup), versionsWith.configVersion4) &&
    !isInRange(setup.labContainerd, versionsWith.configVersion4)
  );
}

export const refusingNewerImports = ">=2.3.0 <=2.3.4";

/** The first import that declares a higher config version than the first file that declares one. */
export function newerImport({ files }: Setup): { root: SetupFile; imported: SetupFile } | undefined {
  const [root, ...others] = loadedConfigs(files).filter((file) => configVersion(file).declared);
  const imported = others.find((file) => configVersion(file).version > configVersion(root).version);
  return root && imported && { root, imported };
}

function on(version: string, setup: Setup): Puller {
  return { setup, image: parseReference(setup.image), versionIs: (range) => isInRange(version, range) };
}

/** The tables and keys under the CRI plugin's `registry`. */
function registryKeys(setup: Setup): string[] {
  const settings = isCommand(setup) ? [] : criSettings(on("2.2.0", setup));
  return settings.flatMap(({ key: [table, name], isRead }) => (isRead && table === "registry" && name) || []);
}

export const differences: VersionDifference[] = [
  {
    versions: versionsWith.defaultFolder,
    behaviour: "reads the hosts folder _default",
    source: "remotes/docker/config/config_unix.go",
    touches: (setup) => posix.basename(folderRead(on("1.7.0", setup)) ?? "") === "_default",
  },
  {
    versions: versionsWith.optionalHostTable,
    behaviour: "accepts a hosts.toml with no [host] table",
    source: "remotes/docker/config/hosts.go",
    touches(setup) {
      const file = hostsFileRead(on("1.7.0", setup));
      const entries = file ? tomlEntries(file) : [];
      return entries.length > 0 && !entries.some(({ path }) => path[0] === "host");
    },
  },
  {
    versions: versionsWith.pauseLoginLost,
    behaviour: "pulls the pause image without the credentials in config.toml when config_path is set",
    source: "internal/cri/server/images/image_pull.go",
    touches: (setup) =>
      setup.client === "sandbox" &&
      rootsSet(on("2.0.0", setup)).length > 0 &&
      registryKeys(setup).some((key) => key === "configs" || key === "auths"),
  },
  {
    versions: versionsWith.transferService,
    behaviour: "reads a config_path that has a colon as the name of one folder",
    source: "core/transfer/registry/registry.go",
    touches(setup) {
      const puller = on("2.1.0", setup);
      return !isCommand(setup) && !pullsLocally(puller) && rootsRead(puller).length > 1 && Boolean(folderRead(puller));
    },
  },
  {
    versions: versionsWith.defaultConfigPath,
    behaviour: "has a default for config_path",
    source: "plugins/cri/images/plugin.go",
    touches: (setup) => folderRead(on("2.2.2", setup)) !== folderRead(on("2.1.0", setup)),
  },
  {
    versions: ">=2.2.0 <2.2.2",
    behaviour: "gives config_path its default even beside registry.mirrors, and then refuses the two together",
    source: "internal/cri/config/config_unix.go",
    touches: (setup) => registryKeys(setup).includes("mirrors") && !registryKeys(setup).includes("config_path"),
  },
  {
    versions: refusingNewerImports,
    behaviour: "refuses an import whose config version is higher than the main file's",
    source: "cmd/containerd/server/config/config.go",
    touches: (setup) => newerImport(setup) !== undefined,
  },
  {
    versions: ">2.4",
    behaviour: "is newer than any that pullrig knows, and may read this registry's settings in another way",
    source: "RELEASES.md",
    touches: (setup) =>
      Boolean(folderRead(on("2.4.0", setup))) || registryKeys(setup).some((key) => key !== "config_path"),
  },
];
