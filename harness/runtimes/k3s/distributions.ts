import { decoded } from "../../formats/bytes.js";
import { readAssignments } from "../../formats/environment-file.js";
import { unitFolders } from "../../formats/systemd/load-order.js";
import { newestSystemd } from "../../formats/systemd/unit-environment.js";
import type { Distribution } from "../../repro/distribution.js";
import { defaultsFolders, places, under } from "../../repro/places.js";

const prefix = "CONTAINERD_";

/** k3s and RKE2 hand CONTAINERD_NAME to containerd as NAME, over any other NAME. */
function likeRancher(environmentFiles: string[]): Omit<Distribution, "name" | "foldersByName" | "sign"> {
  return {
    places: { usual: places("environment-file", environmentFiles), dataFolders: ["/etc/rancher", "/var/lib/rancher"] },
    respelt: (content) =>
      readAssignments(content, newestSystemd)
        .filter(({ name }) => name.startsWith(prefix))
        .map(({ name, value, line }) => ({ name: name.slice(prefix.length), value: decoded(value), line })),
    howRespelt: `that start with ${prefix}, without that prefix`,
    readBySystemd: true,
  };
}

export const k3s: Distribution = {
  name: "k3s",
  ...likeRancher([...under(defaultsFolders, "k3s", "k3s-agent"), "/etc/systemd/system/k3s*.service.env"]),
  foldersByName: [
    [/^k3s(-agent)?$/, "/etc/default"],
    [/^k3s.*\.service\.env$/, "/etc/systemd/system"],
  ],
  sign: { line: /^(K3S|CONTAINERD)_/, path: "/etc/systemd/system/k3s.service.env" },
};

export const rke2: Distribution = {
  name: "RKE2",
  ...likeRancher([...under(defaultsFolders, "rke2-*"), ...under(unitFolders, "rke2-*.env")]),
  foldersByName: [
    [/^rke2-(server|agent)$/, "/etc/default"],
    [/^rke2-.*\.env$/, "/usr/local/lib/systemd/system"],
  ],
  sign: { line: /^RKE2_/, path: "/etc/default/rke2-server" },
};
