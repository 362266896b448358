import type { Report } from "./report.js";

/** Public reports whose causes were written down before `repro` saw them. */
export const publicReports: Report[] = [
  {
    name: "k3s-docker-setting",
    cause: "The plain HTTP registry is listed for Docker, and k3s has no registries.yaml.",
    faults: [["registry-plain-http", "config-not-read"]],
    thread: "k3s-io/k3s#1842",
  },
  {
    name: "k3s-wildcard-login",
    cause: 'The login is under "*", and is sent only to a host that is named.',
    faults: [["/etc/rancher/k3s/registries.yaml"]],
    thread: "k3s-io/k3s#12326",
  },
  {
    name: "k3s-ingress-certificate",
    cause: "The registry's certificate has no name.",
    faults: [["certificate-name"]],
    thread: "k3s-io/k3s#2429",
  },
  {
    name: "podman-mirror-alone",
    cause: "A mirror has no [[registry]] table above it.",
    faults: [["/etc/containers/registries.conf"]],
    thread: "containers/podman#5764",
  },
  {
    name: "podman-location-replaced",
    cause: "`location` replaces Docker Hub by a mirror that lacks the image.",
    faults: [["/etc/containers/registries.conf"]],
    thread: "containers/podman#19409",
  },
  {
    name: "podman-yaml-conf",
    cause: "registries.conf is YAML, where podman reads TOML.",
    faults: [["/etc/containers/registries.conf:4"]],
    thread: "containers/podman#789",
  },
  {
    name: "ctr-2-hosts-dir",
    cause: "ctr is not given --hosts-dir, so it misses the mirror.",
    faults: [["ctr-no-hosts-dir", "ctr-ignores-cri-config"]],
    thread: "containerd/containerd#12550",
  },
  {
    name: "ctr-host-toml",
    cause: "ctr does not read CRI's config_path, so it misses the CA.",
    faults: [["ctr-no-hosts-dir", "ctr-ignores-cri-config"]],
    thread: "containerd/containerd#7896",
  },
  {
    name: "sudo-ctr",
    cause: "sudo removes the shell's proxy.",
    faults: [["sudo-drops-proxy"]],
    thread: "containerd/containerd#10662",
  },
  {
    name: "closing-curly-quotes",
    cause: "The proxy lines open with a curly quote.",
    faults: [["curly-quotes"]],
    thread: "kubernetes/website#33770",
  },
  {
    name: "layer-attribute",
    cause: "A layer of the image has a file that this node may not create.",
    faults: [["layer-not-unpacked"]],
    thread: "ansible/creator-ee#84",
  },
  {
    name: "docker-disk-full",
    cause: "The image is larger than the node's free space.",
    faults: [["disk-full"]],
    thread: "tableau/tableau-server-in-kubernetes#14",
  },
  {
    name: "docker-mirror-path",
    cause: "Docker 20.10 refuses a mirror that has a path.",
    faults: [["/etc/docker/daemon.json:5"]],
    thread: "moby/moby#36598",
  },
  {
    name: "docker-blocked-in-hosts",
    cause: "/etc/hosts sends Docker Hub's token host to the node itself.",
    faults: [["/etc/hosts:3"]],
    thread: "microsoft/vscode-docker#2834",
  },
  {
    name: "docker-https-proxy",
    cause: "A plain proxy is given as https://.",
    faults: [["wrong-scheme"]],
    thread: "docker/cli#3351",
  },
  {
    name: "microk8s-https-proxy",
    cause: "A plain proxy is given as https://.",
    faults: [["wrong-scheme"]],
    thread: "canonical/microk8s#344",
  },
];
