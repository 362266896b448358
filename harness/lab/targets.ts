import { builtInVersions, defaultVersion } from "../engine/versions.js";
import type { ImageSpec } from "../engine/images/index.js";
import { UsageError } from "../errors.js";
import { anyVersion } from "../evidence/results.js";

/** A column of the matrix: a containerd, and the node image that has it. */
export interface Target {
  label: string;
  image: ImageSpec;
}

export const runOnceTarget: Target = { label: anyVersion, image: { kind: "node", label: defaultVersion.label } };

const builtInLabels = builtInVersions.map(({ label }) => label);

/** Reads the value of `--containerd`. With none, it is every built-in version. */
export function parseTargets(list?: string): Target[] {
  const labels = list === undefined ? builtInLabels : [...new Set(list.split(",").map((label) => label.trim()))];
  return labels.map((label) => {
    if (builtInLabels.includes(label)) return { label, image: { kind: "node", label } };
    throw new UsageError(`Unknown containerd version "${label}". Choose from: ${builtInLabels.join(", ")}.`);
  });
}

/** Reads the value of `--containerd`, and makes sure that each target can be used. */
export async function resolveTargets(list: string | undefined, onProgress?: (line: string) => void): Promise<Target[]> {
  void onProgress;
  return parseTargets(list);
}
