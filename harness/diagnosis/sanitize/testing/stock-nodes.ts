// Nodes with the settings that installers and packages give them.
const unit = (...lines) =>
  `[Unit]\nDescription=The runtime\nAfter=network.target\nWants=network.target\n[Service]\nType=notify\nDelegate=yes\nKillMode=process\nRestart=always\nRestartSec=5\nLimitNOFILE=infinity\nLimitCORE=infinity\nTasksMax=infinity\nOOMScoreAdjust=-999\nTimeoutStartSec=0\n${lines.join("\n")}\n[Install]\nWantedBy=multi-user.target\n`;
const containerd = (...lines) => ({
  "/usr/lib/systemd/system/containerd.service": unit(
    "ExecStartPre=-/sbin/modprobe overlay",
    "ExecStart=/usr/local/bin/containerd",
  ),
  "/etc/containerd/config.toml": `${lines.join("\n")}\n`,
});
const cri = 'plugins."io.containerd.grpc.v1.cri"';
const runc = [
  `[${cri}.containerd.runtimes.runc]`,
  'runtime_type = "io.containerd.runc.v2"',
  'base_runtime_spec = "/etc/containerd/spec.json"',
  'options = { SystemdCgroup = true, BinaryName = "/usr/sbin/runc" }',
];
const containers = {
  "/etc/containers/registries.conf": 'unqualified-search-registries = ["docker.io"]\nshort-name-mode = "enforcing"\n',
  "/etc/containers/registries.d/default.yaml": "default-docker:\n",
  "/etc/containers/storage.conf":
    '[storage]\ndriver = "overlay"\ngraphroot = "/var/lib/containers/storage"\n[storage.options]\nadditionalimagestores = []\n[storage.options.overlay]\nmountopt = "nodev"\n',
  "/etc/containers/policy.json":
    '{"default":[{"type":"insecureAcceptAnything"}],"transports":{"docker":{"registry.redhat.io":[{"type":"signedBy"}]}}}',
};

export const stockNodes = {
  Debian: containerd(
    "version = 2",
    `${cri}.cni.bin_dir = "/usr/lib/cni"`,
    'plugins."io.containerd.internal.v1.opt".path = "/var/lib/containerd/opt"',
  ),
  kubespray: containerd(
    'version = 2\nroot = "/var/lib/containerd"\nstate = "/run/containerd"\noom_score = 0',
    "grpc = { max_recv_message_size = 16777216, max_send_message_size = 16777216 }",
    'debug = { level = "info", address = "" }\nmetrics = { address = "", grpc_histogram = false }',
    `[${cri}]\nmax_container_log_line_size = -1\nenable_unprivileged_ports = false\nenable_selinux = false`,
    `[${cri}.containerd]\ndefault_runtime_name = "runc"\nsnapshotter = "overlayfs"\ndiscard_unpacked_layers = true`,
    ...runc,
  ),
  EKS: {
    ...containerd(
      'version = 2\nimports = ["/etc/containerd/config.d/*.toml"]\ngrpc.address = "/run/containerd/containerd.sock"',
      `[${cri}.containerd]\ndefault_runtime_name = "runc"\ndiscard_unpacked_layers = true`,
      `[${cri}.registry]\nconfig_path = "/etc/containerd/certs.d:/etc/docker/certs.d"`,
      ...runc,
    ),
    "/etc/systemd/system/containerd.service.d/00-runtime-slice.conf": "[Service]\nSlice=runtime.slice\n",
  },
  Docker: {
    "/usr/lib/systemd/system/docker.service": unit(
      "ExecStart=/usr/bin/dockerd -H fd:// --containerd=/run/containerd/containerd.sock $DOCKER_OPTS",
      "ExecReload=/bin/kill -s HUP $MAINPID",
      "StartLimitBurst=3",
    ),
    "/etc/docker/daemon.json":
      '{"exec-opts":["native.cgroupdriver=systemd"],"log-driver":"json-file","log-opts":{"max-size":"100m"},"storage-driver":"overlay2"}',
    "/etc/docker/key.json": "{}",
  },
  podman: {
    ...containers,
    "/etc/containers/containers.conf": '[containers]\nlog_driver = "journald"\n[engine]\nruntime = "crun"\n',
  },
  "CRI-O": {
    ...containers,
    "/usr/lib/systemd/system/crio.service": unit(
      "EnvironmentFile=-/etc/sysconfig/crio",
      "Environment=GOTRACEBACK=crash",
      "ExecStart=/usr/bin/crio $CRIO_CONFIG_OPTIONS $CRIO_STORAGE_OPTIONS",
    ),
    "/etc/crio/crio.conf.d/10-crio.conf":
      '[crio.image]\nsignature_policy = "/etc/crio/policy.json"\n[crio.runtime]\ndefault_runtime = "crun"\n',
  },
  k3s: {
    "/etc/systemd/system/k3s.service": unit(
      "EnvironmentFile=-/etc/systemd/system/k3s.service.env\nUser=root",
      "ExecStartPre=/bin/sh -xc '! /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service'",
      "ExecStart=/usr/local/bin/k3s \\\n    server \\\n\t'--disable' \\\n\t'traefik' \\\n",
    ),
    "/etc/systemd/system/k3s.service.env": "K3S_TOKEN='abc'\n",
    "/etc/rancher/k3s/config.yaml": 'write-kubeconfig-mode: "0644"\ntls-san:\n  - k3s.example\nnode-label: [a=b]\n',
    "/var/lib/rancher/k3s/agent/etc/containerd/config.toml.tmpl": `{{ template "base" . }}\n[${cri}.containerd.runtimes.nvidia]\nruntime_type = "io.containerd.runc.v2"\n`,
  },
  MicroK8s: {
    "/var/snap/microk8s/current/args/containerd-env":
      "ulimit -n 65536 || true\nKATA_PATH=/snap/kata/bin\nPATH=$PATH:$KATA_PATH\n",
    "/var/snap/microk8s/current/args/containerd-template.toml": `version = 2\noom_score = 0\n[${cri}.containerd]\nsnapshotter = "\${SNAPSHOTTER}"\nno_pivot = false\ndefault_runtime_name = "\${RUNTIME}"\n`,
  },
};
