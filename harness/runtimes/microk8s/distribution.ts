import { sourceScript } from "../../formats/shell-profile.js";
import type { Distribution } from "../../repro/distribution.js";
import { places } from "../../repro/places.js";

const folder = "/var/snap/microk8s/current/args";
const environmentFile = `${folder}/containerd-env`;

/** A shell script starts its containerd, and first sources this file with every variable exported. */
export const microk8s: Distribution = {
  name: "MicroK8s",
  places: {
    usual: places("environment-file", [environmentFile]),
    dataFolders: ["/var/snap"],
  },
  foldersByName: [[/^containerd-env$/, folder]],
  sign: { line: /^#.*microk8s/i, path: environmentFile },
  respelt: (content) => [...sourceScript(content)].map(([name, { value, line }]) => ({ name, value, line })),
  howRespelt: "as a shell reads them",
  readBySystemd: false,
};
