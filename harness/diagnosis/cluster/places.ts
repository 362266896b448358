// A Kubernetes node's own files. Only facts are taken from them: they hold keys and tokens, so no Setup has them.
import { places, under } from "../places.js";

export const kubeletUnit = "kubelet.service";

export const clusterPlaces = places("cluster", [
  ...under(["/var/lib/kubelet"], "config.yaml", "kubeadm-flags.env", "kubeconfig"),
  ...under(["/etc/kubernetes"], "kubeadm*.yaml", "kubelet-config.yaml", "kubelet.conf", "bootstrap-kubelet.conf"),
  ...under(["/etc/kubernetes/manifests"], "kube-apiserver.yaml", "kube-controller-manager.yaml"),
  ...under(["/etc/rancher/k3s", "/etc/rancher/rke2"], "config.yaml", "config.yaml.d/*.yaml"),
]);
