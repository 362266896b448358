// Which built-in Docker plays a customer's, and what changed between versions. Each source is a path in moby/moby.
import { memberOf } from "../../../formats/json.js";
import { parseReference } from "../../../formats/image-reference.js";
import type { Customer, RuntimeService } from "../../customer.js";
import type { LoggedFailure } from "../../read/log/index.js";
import type { Setup, SetupFile } from "../../setup.js";
import { firstFolder, folderNames } from "../containerd/hosts.js";
import { isInRange, nodeToPlay, type VersionDifference } from "../versions.js";
import { flagsOf } from "./command-line.js";
import { proxyKeys } from "./keys.js";
import { certificatesFolder } from "./places.js";
import { configOf, settingsInEffect, type DaemonSetting } from "./settings.js";
import { keysRefusedIn, usesContainerdStore } from "./signs.js";

/** The built-in label for each range of Docker's versions. Up to 20.10.7 Go fell back on HTTP_PROXY. */
const labels = { "<20.10.8": "1.4", "<23": "1.6", "<27": "1.7" };

function versionSuggestedBy(logged?: LoggedFailure): [version: string, why: string] {
  const message = logged?.message ?? "";
  if (/\b(Get|Head) https?:\/\//.test(message))
    return ["20.10.5", "The log's wording is that of Docker before 20.10.8"];
  if (keysRefusedIn(message).unknown.some((key) => Object.values(proxyKeys).includes(key)))
    return ["20.10.24", "The log shows a Docker before 23, which does not know proxies in daemon.json"];
  if (usesContainerdStore(logged)) return ["28.0.0", "The log's wording is that of the containerd image store"];
  return ["26.0.0", "The files do not show Docker's version"];
}

export function assumeVersion(
  { runtimeVersion }: Pick<Customer, "runtimeVersion">,
  logged?: LoggedFailure,
): { label: string; assumption: string } {
  return nodeToPlay("Docker", labels, runtimeVersion, versionSuggestedBy(logged));
}

/** Which image store dockerd has: by the log, by its settings, or as on a new node (daemon/image_store_choice.go). */
export function completeService({ runtime, runtimeVersion, files }: Customer): Partial<RuntimeService> {
  if (runtime.containerdStore !== undefined) return {};
  const root = configOf(files)?.root;
  const feature = memberOf(memberOf(root, "features")?.value, "containerd-snapshotter")?.value.text;
  if (feature) return { containerdStore: feature === "true" };
  const hasDriver = memberOf(root, "storage-driver") ?? flagsOf(files).find(({ key }) => key === "storage-driver");
  return !hasDriver && isInRange(runtimeVersion, ">=29") ? { isStoreAssumed: true } : {};
}

export const hasContainerdStore = ({ runtime }: Setup): boolean =>
  Boolean(runtime.containerdStore || runtime.isStoreAssumed);

/** The hosts.toml for the image's registry, which only the containerd store reads. */
export function hostsFileOf({ files, image }: Setup): SetupFile | undefined {
  const folder = firstFolder(files, [certificatesFolder], folderNames(parseReference(image).registry, true));
  return folder ? files.find(({ path }) => path === `${folder}/hosts.toml`) : undefined;
}

export const hasPath = ({ value }: DaemonSetting): boolean => /[^/:]\/[^/]/.test(value);

export const acceptingMirrorPaths = ">=24.0.8";

export const differences: VersionDifference[] = [
  {
    versions: acceptingMirrorPaths,
    behaviour: "accepts a mirror that has a path",
    source: "registry/config.go",
    touches: ({ files }) => settingsInEffect(files, "registry-mirrors").some(hasPath),
  },
  {
    versions: ">=28",
    behaviour: "reads hosts.toml when it has the containerd image store",
    source: "daemon/hosts.go",
    touches: (setup) => setup.runtime.containerdStore === true && hostsFileOf(setup) !== undefined,
  },
  {
    versions: ">=29",
    behaviour: "has the containerd image store, which reads hosts.toml, unless the node was upgraded with images on it",
    source: "daemon/image_store_choice.go",
    touches: (setup) => setup.runtime.isStoreAssumed === true && hostsFileOf(setup) !== undefined,
  },
];
