import { builtInVersions } from "../../engine/versions.js";

function rank(version: string): number {
  const [major = 0, minor = 0] = (/\d+\.\d+/.exec(version)?.[0] ?? "").split(".").map(Number);
  return major * 100 + minor;
}

/** The built-in version to use, and why, or no label for all of them. Between two, the newer has the customer's features. */
export function assumeVersion(customers?: string): { label?: string; assumption: string } {
  if (!customers)
    return { assumption: "The files do not tell the containerd version, so every built-in one was tried." };
  const distance = (label: string): number => Math.abs(rank(label) - rank(customers) - 0.1);
  const [label] = builtInVersions.map((version) => version.label).sort((a, b) => distance(a) - distance(b));
  return {
    label,
    assumption: `The customer has containerd ${customers}, and ${label} is the nearest built-in version.`,
  };
}
