import type { Setup } from "../../diagnosis/setup.js";
import { containerdInLab } from "./containerd.js";
import { crioInLab } from "./cri-o.js";
import { dockerInLab } from "./docker.js";
import { microk8sInLab, rancherInLab } from "./own-containerd.js";
import { podmanInLab } from "./podman.js";
import type { RuntimeInLab } from "./runtime-in-lab.js";

const byName: Record<string, RuntimeInLab> = {
  containerd: containerdInLab,
  docker: dockerInLab,
  podman: podmanInLab,
  "cri-o": crioInLab,
  k3s: rancherInLab,
  rke2: rancherInLab,
  microk8s: microk8sInLab,
};

export function inLab({ runtime }: Pick<Setup, "runtime">): RuntimeInLab {
  return byName[runtime.name]!;
}
