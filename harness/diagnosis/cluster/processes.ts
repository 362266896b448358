// The units of a Kubernetes node that call the cluster, and the proxy variables that each has.
import { noProxyEntries } from "../../formats/no-proxy.js";
import type { Placed } from "../../formats/node-file.js";
import { longestValue } from "../../formats/proxy-variables.js";
import { unitFiles } from "../../formats/systemd/load-order.js";
import { unitEnvironment, type PlacedVariable } from "../../formats/systemd/unit-environment.js";
import type { RuntimeDiagnosis } from "../analysis/analysis.js";
import { ownFile } from "../own-files.js";
import { defaultsFolders, under } from "../places.js";
import type { Setup, SetupFile } from "../setup.js";
import { clusterDestinations } from "./destinations.js";
import { kubeletUnit } from "./places.js";

const kubeletDefaults = under(defaultsFolders, "kubelet");
/** kubeadm's package has such a drop-in. It sets no proxy, so a customer's files seldom include it. */
const kubeadmsDropIn = ownFile(`/usr/lib/systemd/system/${kubeletUnit}.d/10-kubeadm.conf`, "drop-in", [
  "[Service]",
  ...kubeletDefaults.map((path) => `EnvironmentFile=-${path}`),
]);
/** These units add the cluster's ranges and names to their own NO_PROXY. */
const serverUnits = ["k3s.service", "rke2-server.service"];

/** The cluster is called by the kubelet, and by the network plugin, which inherits the runtime's variables. */
export function clusterUnits({ runtime }: Pick<Setup, "runtime">): string[] {
  return [runtime.unit, kubeletUnit];
}

/** The files that systemd reads for a unit, in the roles that they have for that one. */
export function filesFor(unit: string, { files }: Pick<Setup, "files">): SetupFile[] {
  const lacksKubeadms = unit === kubeletUnit && !files.some(({ path }) => path.endsWith("/10-kubeadm.conf"));
  const all = lacksKubeadms ? [...files, kubeadmsDropIn] : files;
  const { loaded } = unitEnvironment(unit, all);
  return [
    ...all.filter(({ role }) => role === "manager-config"),
    ...unitFiles(unit, all).map((file): SetupFile => ({
      ...file,
      role: file.path.endsWith(unit) ? "unit" : "drop-in",
    })),
    ...all
      .filter(({ path }) => loaded.includes(path))
      .map((file): SetupFile => ({ ...file, role: "environment-file" })),
  ];
}

export function variablesOf(unit: string, setup: Pick<Setup, "files">): Map<string, Placed> {
  return unitEnvironment(unit, filesFor(unit, setup)).variables;
}

interface ProcessProxying {
  proxy?: PlacedVariable;
  noProxy?: PlacedVariable;
  /** All that it sends past the proxy. */
  exceptions: string[];
}

/** As Go reads the unit's variables. k3s and RKE2 hand those that start with CONTAINERD_ to their containerd. */
export function proxyingOf(
  unit: string,
  setup: Pick<Setup, "files" | "runtime" | "cluster">,
  runtime?: Pick<RuntimeDiagnosis, "environment">,
): ProcessProxying {
  const withScript = unit === setup.runtime.unit ? runtime?.environment?.(setup).variables : undefined;
  const variables = withScript ?? variablesOf(unit, setup);
  const prefixes = /^(k3s|rke2)\b/.test(unit) ? ["CONTAINERD_", ""] : [""];
  const first = (variable: string): PlacedVariable | undefined =>
    prefixes
      .flatMap((prefix) => [prefix + variable, prefix + variable.toLowerCase()])
      .flatMap((name) => (variables.get(name)?.value ? { name, ...variables.get(name)! } : []))[0];
  const noProxy = first("NO_PROXY");
  const addsOwn = serverUnits.includes(unit) && !noProxy?.name.startsWith("CONTAINERD_");
  const added = clusterDestinations(setup).flatMap(({ what, entries }) => (what === "the API server" ? [] : entries));
  const written = noProxy && noProxy.value.length <= longestValue ? noProxyEntries(noProxy.value) : [];
  const own = addsOwn ? [...noProxyEntries(variables.get("no_proxy")?.value ?? ""), ...added] : [];
  return { proxy: first("HTTPS_PROXY"), noProxy, exceptions: [...written, ...own].map((entry) => entry.trim()) };
}
