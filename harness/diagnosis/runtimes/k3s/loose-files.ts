// Where a file of k3s's or RKE2's belongs, when it was sent without its path.
import type { RuntimeService } from "../../customer.js";
import type { LooseKind } from "../../loose-kind.js";
import { configFolder, containerdFolder, installedUnit } from "./layout.js";

const ownerOf = ({ name }: RuntimeService): string => (name === "rke2" ? name : "k3s");

/** The file that the project documents for a proxy. */
function variablesPath(unit: string): string {
  return installedUnit(unit).environmentFiles.at(unit.startsWith("k3s") ? -1 : 0)!;
}

/** RKE2's come first, since its files have k3s's variables too. */
export const looseKinds: LooseKind[] = [
  {
    role: "registries-yaml",
    name: /^registr(y|ies)\.ya?ml$/,
    sign: /^mirrors:\s*$/,
    place: ({ name }, runtime) =>
      `${configFolder(ownerOf(runtime))}/${/^registr(y|ies)\.ya?ml$/.test(name) ? name : "registries.yaml"}`,
  },
  {
    role: "containerd-config",
    name: /^config(-v3)?\.toml\.tmpl$/,
    place: ({ name }, runtime) => `${containerdFolder(ownerOf(runtime))}/${name}`,
  },
  {
    role: "environment-file",
    likelyName: /^(k3s|k3s-agent|rke2-server|rke2-agent)$/,
    place: ({ name }) => `/etc/default/${name}`,
  },
  {
    role: "environment-file",
    name: /^k3s(-agent)?\.service\.env$/,
    place: ({ name }) => `/etc/systemd/system/${name}`,
  },
  {
    role: "environment-file",
    name: /^rke2-(server|agent)\.env$/,
    place: ({ name }) => `/usr/local/lib/systemd/system/${name}`,
  },
  {
    role: "environment-file",
    likelyName: /rke2/i,
    sign: /^RKE2_\w+=/,
    place: ({ name }, { unit }) =>
      variablesPath(unit.startsWith("rke2") ? unit : `rke2-${name.includes("agent") ? "agent" : "server"}.service`),
  },
  {
    role: "environment-file",
    likelyName: /k3s/i,
    sign: /^(K3S_\w+|CONTAINERD_\w+_(PROXY|proxy))=/,
    place: (_, { unit }) => variablesPath(/^(k3s|rke2)/.test(unit) ? unit : "k3s.service"),
  },
];
