export const containerdService = { name: "containerd", unit: "containerd.service" };
export const configPath = "/etc/containerd/config.toml";
export const hostsFolder = "/etc/containerd/certs.d";
