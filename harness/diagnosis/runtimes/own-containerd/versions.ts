// The containerd that a distribution brings along, by the distribution's own version.
import type { NodeFile } from "../../customer.js";
import type { Setup } from "../../setup.js";
import { nearestLabel } from "../containerd/nearest-version.js";
import { differences } from "../containerd/versions.js";
import type { VersionDifference } from "../versions.js";

/** containerd's differences, for a node whose files `asContainerds` shows to its rules. With no files none applies. */
export function differencesThrough(asContainerds: (setup: Setup) => NodeFile[] | undefined): VersionDifference[] {
  return differences.map((difference) => ({
    ...difference,
    touches(setup) {
      const files = asContainerds(setup);
      return files !== undefined && difference.touches({ ...setup, files });
    },
  }));
}

export function assumeBundled(
  name: string,
  containerd: string | undefined,
  usualLabel: string,
): { label: string; assumption: string } {
  const label = containerd ? nearestLabel(containerd) : usualLabel;
  const reason = containerd
    ? `as the nearest to the one in this release of ${name}`
    : `since the files do not show ${name}'s version`;
  return { label, assumption: `containerd ${label} was used, ${reason}.` };
}
