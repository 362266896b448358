// Which built-in podman plays a customer's, and what changed between versions. Each source is a path in containers/container-libs.
import { parseReference } from "../../../formats/image-reference.js";
import { readToml } from "../../../formats/toml.js";
import type { Customer } from "../../customer.js";
import type { Setup } from "../../setup.js";
import { nodeToPlay, type VersionDifference } from "../versions.js";
import { registriesFilesRead } from "./files-read.js";
import { oldLists, tableFor } from "./registries-conf.js";

/** The built-in label for each range of podman's versions. An older one than theirs would refuse or ignore a newer setting. */
const labels = { "<=3.0": "1.4", "<=4.3": "1.6", "<=5.4": "1.7" };
export const usualLabel = "1.7";

export function assumeVersion({ runtimeVersion }: Customer): { label: string; assumption: string } {
  return nodeToPlay("podman", labels, runtimeVersion, ["5.4.0", "The files do not show podman's version"]);
}

export const refusingVersion1 = ">=6";

/** What decides the pull, of all that this version reads. */
function bearingOn(runtimeVersion: string, setup: Setup): string {
  const read = registriesFilesRead({ ...setup, runtimeVersion });
  const deciding = read.filter((file) => setup.shortName ?? readToml(file).errorLine);
  return [tableFor(parseReference(setup.image), read)?.file, ...deciding].map((file) => file?.path).join();
}

export const differences: VersionDifference[] = [
  {
    versions: refusingVersion1,
    behaviour: "refuses a registries.conf in version 1 of the format",
    source: "image/pkg/sysregistriesv2/system_registries_v2.go",
    touches: (setup) => registriesFilesRead(setup).some((file) => oldLists(file).length > 0),
  },
  {
    versions: ">=6",
    behaviour:
      "also takes registries from /usr/share/containers, registries.rootful.conf.d and registries.rootless.conf.d",
    source: "storage/pkg/configfile",
    touches: (setup) => bearingOn("6.0.0", setup) !== bearingOn("5.0.0", setup),
  },
];
