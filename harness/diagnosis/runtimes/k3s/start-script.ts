// What k3s and RKE2 do with their variables before they pull, as lines of shell.
import { shellWords } from "../../../support/shell-words.js";
import { registriesInEffect } from "./endpoints.js";
import { isAgent, registriesPath, variablePrefix, type NodeFiles } from "./layout.js";

export function preamble(node: NodeFiles): string[] {
  if (registriesInEffect(node).fault) {
    const reason = `pullrig: ${registriesPath(node)} is not valid, and ${node.runtime.name} starts no containerd with such a file`;
    return [`${shellWords(["echo", reason])} >&2`, "exit 1"];
  }
  if (isAgent(node.runtime.unit)) return [];
  return [
    "# A server joins both lists, and adds the cluster's usual names and ranges.",
    'export NO_PROXY="${NO_PROXY:+$NO_PROXY,}${no_proxy:+$no_proxy,}.svc,.cluster.local,10.42.0.0/16,10.43.0.0/16"',
    "unset no_proxy",
  ];
}

/** containerd is a child, as it is of k3s, so the unit's own process keeps the variables that systemd gave it. */
export function daemonScript(node: NodeFiles, configPath: string): string[] {
  return [
    ...preamble(node),
    "for name in HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy; do",
    `  if value=$(printenv "${variablePrefix}$name"); then export "$name=$value"; fi`,
    "done",
    `/usr/bin/containerd --config ${configPath}`,
    "exit",
  ];
}
