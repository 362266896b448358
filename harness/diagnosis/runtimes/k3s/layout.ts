// Where k3s and RKE2 keep their files. The two differ in little but their names.
import { startCommand } from "../../../formats/systemd/load-order.js";
import { splitWords } from "../../../formats/systemd/words.js";
import type { NodeFile, RuntimeService } from "../../customer.js";
import { defaultsFolders, under, unitStem } from "../../places.js";
import type { ConfigSource } from "../own-containerd/view.js";

export type NodeFiles = { runtime: RuntimeService; files: readonly NodeFile[] };

/** They hand CONTAINERD_NAME to containerd as NAME, over any other NAME. */
export const variablePrefix = "CONTAINERD_";

export const configFolder = (name: string): string => `/etc/rancher/${name}`;
export const containerdFolder = (name: string): string => `/var/lib/rancher/${name}/agent/etc/containerd`;
export const hostsFolder = (name: string): string => `${containerdFolder(name)}/certs.d`;
/** The first that exists is used. */
export const templatePaths = (name: string): string[] =>
  under([containerdFolder(name)], "config-v3.toml.tmpl", "config.toml.tmpl");

export const isAgent = (unit: string): boolean => unitStem(unit).endsWith("-agent");

export function installedUnit(unit: string): { path: string; environmentFiles: string[] } {
  const stem = unitStem(unit);
  const [folder, own] = stem.startsWith("k3s")
    ? ["/etc/systemd/system", `${unit}.env`]
    : ["/usr/local/lib/systemd/system", `${stem}.env`];
  return { path: `${folder}/${unit}`, environmentFiles: [...under(defaultsFolders, stem), `${folder}/${own}`] };
}

/** A flag of the unit's ExecStart=, read as data, or else of config.yaml. One with no value gives "". */
export function flagOf({ runtime, files }: NodeFiles, flag: string): string | undefined {
  const command = startCommand(runtime.unit, files)?.value ?? "";
  const words = splitWords(command.slice(0, 16_384)).flatMap(({ text }) => text.split(/=(.*)/s, 2));
  const at = words.lastIndexOf(flag);
  if (at < 0) return runtime.configuredFlags?.[flag];
  return words[at + 1] === "false" ? undefined : (words[at + 1] ?? "");
}

export function registriesPath(node: NodeFiles): string {
  const named = flagOf(node, "--private-registry");
  return named?.startsWith("/") ? named : `${configFolder(node.runtime.name)}/registries.yaml`;
}

export function templateOf({ runtime, files }: NodeFiles): NodeFile | undefined {
  return templatePaths(runtime.name).flatMap((wanted) => files.filter(({ path }) => path === wanted))[0];
}

/** A template with nothing to fill in, as a copy of config.toml is. containerd gets it as it stands. */
export function fixedTemplate(node: NodeFiles): ConfigSource | undefined {
  const template = templateOf(node);
  return template && !template.content.includes("{{") ? { template, render: (line) => line } : undefined;
}
