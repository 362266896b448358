import { semver } from "../../../support/libraries.js";
import { builtInVersions } from "../../../support/versions.js";
import type { LoggedFailure } from "../../read/log/index.js";
import type { Customer } from "../../customer.js";
import { configVersion } from "./config-edits.js";
import { loadedConfigs, registrySettings } from "./config.js";

function rank(version: string): number {
  const [major = 0, minor = 0] = (/\d+\.\d+/.exec(version)?.[0] ?? "").split(".").map(Number);
  return major * 100 + minor;
}

/** Between two built-in versions, the newer has the customer's features. */
export function nearestLabel(version: string): string {
  const distance = (label: string): number => Math.abs(rank(label) - rank(version) - 0.1);
  return builtInVersions.map(({ label }) => label).sort((a, b) => distance(a) - distance(b))[0]!;
}

/** Words that only some versions print, by their own code or by the Go that built them. */
const wordings: [RegExp, string][] = [
  [/\b(Head|Get) https?:|containerd: Near line/, "<1.5"],
  [/tls: failed to verify certificate/, ">=1.5"],
  [/invalid plugin config: .*config_path/, ">=1.5 <2"],
  [/invalid cri image config|failed to start sandbox "|ctr: (rpc error|failed to resolve image)/, ">=2"],
];

/** The ranges that the customer's version must lie in, the surest first. */
function rangesOf({ files }: Customer, logged?: LoggedFailure): string[] {
  const message = logged?.message ?? "";
  const isVersionRefused = logged?.kind === "config-invalid" && /\bversion\b/.test(message);
  const isNew = loadedConfigs(files).some((file) => configVersion(file).version >= 3);
  return [
    ...wordings.filter(([words]) => words.test(message)).map(([, range]) => range),
    ...(isNew && !isVersionRefused ? [">=2"] : []),
    ...(registrySettings(files).configPath ? [">=1.5"] : []),
  ];
}

/** With the version unknown, only those that can read the config and that fit the log's words. */
export function assumeVersions(customer: Customer, logged?: LoggedFailure): { label?: string; assumption: string } {
  if (customer.runtimeVersion) {
    const label = nearestLabel(customer.runtimeVersion);
    return {
      label,
      assumption: `The customer has containerd ${customer.runtimeVersion}, and ${label} is the nearest built-in version.`,
    };
  }
  const all = builtInVersions.map(({ label }) => label);
  if (logged?.client === "nerdctl")
    return { label: all.at(-1), assumption: "nerdctl fetches with its own code, so one containerd version was tried." };
  const fitting = rangesOf(customer, logged).reduce((labels, range) => {
    const left = labels.filter((label) => semver().satisfies(`${label}.0`, range));
    return left.length > 0 ? left : labels;
  }, all);
  if (fitting.length === all.length)
    return { assumption: "The files do not show the containerd version, so every built-in one was tried." };
  return {
    label: fitting.join(),
    assumption: `The files do not show the containerd version, so those that fit the config and the log were tried: ${fitting.join(", ")}.`,
  };
}
