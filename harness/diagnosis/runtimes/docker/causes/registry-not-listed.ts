// An insecure registry or a mirror was written down, but not so that it counts for this pull.
import type { CauseCheck, PullAnalysis } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import type { Diagnosis } from "../../../findings.js";
import { flagsInEnvironmentFiles } from "../command-line.js";
import type { ListKey } from "../keys.js";
import { addToList, configOf, settingsInEffect, settingsMeant } from "../settings.js";

/** dockerd itself takes the scheme off an insecure registry. */
const withoutScheme = (entry: string): string => entry.replace(/^https?:\/\//i, "").replace(/\/$/, "");

function notInEffect({ setup }: PullAnalysis, key: ListKey, fits: (value: string) => boolean): Diagnosis | undefined {
  const { files } = setup;
  if (settingsInEffect(files, key).some(({ value }) => fits(value))) return undefined;
  const flag = flagsInEnvironmentFiles(files).find((one) => one.key === key && fits(one.value));
  if (flag) {
    const explanation = `The unit does not pass ${flag.holder} to dockerd, so its ${flag.name} has no effect.`;
    return blame("flags-unused", flag, explanation, addToList(setup, key, flag.value));
  }
  const entry = settingsMeant(configOf(files), key).find(({ value }) => fits(value));
  const explanation = `dockerd ignores this "${key}". Only the last one at the top level of the file's first object counts.`;
  return entry && blame("key-ignored", entry, explanation, addToList(setup, key, entry.value));
}

function otherPort({ setup, image: { registry, host } }: PullAnalysis): Diagnosis | undefined {
  const entries = settingsInEffect(setup.files, "insecure-registries");
  const entry = entries.find(({ value }) => withoutScheme(value).split(":")[0] === host);
  if (!entry || entries.some(({ value }) => withoutScheme(value) === registry)) return undefined;
  const explanation = `insecure-registries has ${withoutScheme(entry.value)}, but an entry must match the image's ${registry} exactly, with its port.`;
  return blame("insecure-registry-port", entry, explanation, addToList(setup, "insecure-registries", registry));
}

export const registryNotListed: CauseCheck = (analysis) => {
  const { image, failure, wentDirect, proxy } = analysis;
  if (image.registry === "docker.io")
    return wentDirect && !proxy ? notInEffect(analysis, "registry-mirrors", () => true) : undefined;
  if (failure !== "registry-not-tls" && !failure?.endsWith("-certificate")) return undefined;
  return (
    notInEffect(analysis, "insecure-registries", (value) => withoutScheme(value) === image.registry) ??
    otherPort(analysis)
  );
};
