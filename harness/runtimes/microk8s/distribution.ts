import { sourceScript } from "../../formats/shell-profile.js";
import type { Distribution } from "../../repro/distribution.js";
import { places } from "../../repro/places.js";

/** A shell script starts its containerd, and first sources this file with every variable exported. */
export const microk8s: Distribution = {
  name: "MicroK8s",
  places: {
    usual: places("environment-file", ["/var/snap/microk8s/current/args/containerd-env"]),
    dataFolders: ["/var/snap"],
  },
  respelt: (content) => [...sourceScript(content)].map(([name, { value, line }]) => ({ name, value, line })),
  howRespelt: "as a shell reads them",
  readBySystemd: false,
};
