// What of k3s's and RKE2's settings does not affect a pull, or is followed by the files that the lab generates.
import { HarmlessList } from "../../sanitize/settings.js";
import { plainSnapshotter } from "../containerd/harmless.js";

/** A key of config.yaml has its flag's name, with a + if it adds to a list. From `k3s server --help` and RKE2's. */
export const harmlessOptions = new HarmlessList({
  "": String.raw`ExecStart=k3s|rke2 debug v vmodule log alsologtostderr server s token* t agent-token* write-kubeconfig* o
    node-* with-node-id bind-address advertise-* tls-san* *-port cluster-* service-* flannel-* cni* egress-selector-mode
    servicelb-* enable-servicelb ingress-controller* datastore-* etcd-* kube-* kubelet-* *-arg *-arg+ control-plane-*
    cloud-* disable disable+ disable-agent=false disable-apiserver disable-cloud-controller disable-controller-manager
    disable-etcd disable-helm-controller disable-kube-proxy disable-network-policy disable-scheduler helm-* secrets-*
    selinux profile audit-policy-file pod-security-admission-config-file protect-kernel-defaults resolv-conf enable-pprof
    supervisor-metrics prefer-bundled-bin default-local-storage-path default-runtime nonroot-devices vpn-auth*
    snapshotter=${plainSnapshotter} embedded-registry=false data-dir=/var/lib/rancher/(k3s|rke2)/?
    private-registry system-default-registry pause-image container-runtime-endpoint disable-default-registry-endpoint`,
});

export const followedInRegistries = new HarmlessList({
  mirrors: "*.endpoint",
  "configs.*": `auth.username auth.password auth.auth auth.identity_token tls.ca_file tls.insecure_skip_verify
    tls.cert_file= tls.key_file=`,
});
