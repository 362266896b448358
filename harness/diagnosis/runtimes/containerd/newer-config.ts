import semver from "semver";
import type { Setup } from "../../setup.js";
import { configVersion } from "./config-edits.js";
import { loadedConfigs } from "./config.js";

/** The newest config version that a built-in containerd reads. */
export const newestConfig = 3;

/** Whether it is 2.3 or later, which a config of version 4 shows if nothing else does. */
export function isNewerThanLab({ runtimeVersion, files }: Pick<Setup, "runtimeVersion" | "files">): boolean {
  if (runtimeVersion) return semver.satisfies(semver.coerce(runtimeVersion) ?? "", ">=2.3");
  return loadedConfigs(files).some((file) => configVersion(file).version === newestConfig + 1);
}
