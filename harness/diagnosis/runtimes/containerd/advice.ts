import type { Advice, Spelt } from "../../log-causes/advice.js";

const hostsFile = "`/etc/containerd/certs.d/HOST/hosts.toml`";
const needsConfigPath =
  "That file is read only if `config_path` in config.toml names that folder, or `ctr` has `--hosts-dir`.";

export const containerdAdvice: Advice = {
  runtime: "containerd",
  fetcher: "containerd",
  shownOn: "containerd",
  hasDropIns: true,
  proxyPlace: "a drop-in file for `containerd.service`",
  restart: "reload systemd and restart containerd",
  logIn:
    "Name a secret for that host in the pod's `imagePullSecrets`. For the sandbox image, put the credentials in config.toml.",
  afterwards: { any: needsConfigPath },
  config: "`/etc/containerd/config.toml`",
  proxyCatch:
    "A proxy that is set in a shell, in /etc/environment, or in the kubelet's or Docker's systemd unit does not apply to it.",
};

/** These clients download the image themselves, whatever daemon they talk to. */
export const clientAdvice: Record<"ctr" | "nerdctl", Partial<Advice & Spelt>> = {
  ctr: {
    fetcher: "ctr",
    hasDropIns: false,
    proxyPlace: "the shell or unit that runs `ctr`, and from containerd 2.0 in the daemon's unit",
    restart: "pull again, with `sudo -E`",
    trustCa: "Give `ctr` the CA certificate with `--tlscacert`, or put it in the node's trust store.",
    allowHttp: "Give `ctr` the flag `--plain-http`.",
    logIn: "Give `ctr` the credentials with `--user`. It does not read them from config.toml or from Docker's files.",
    useMirror: "Give `ctr` the flag `--hosts-dir`. It does not read the mirrors in config.toml.",
    proxyCatch: "Before containerd 2.0, ctr downloads the image itself, so the daemon's proxy does not apply.",
  },
  nerdctl: {
    fetcher: "nerdctl",
    hasDropIns: false,
    proxyPlace: "the shell or unit that runs `nerdctl`",
    restart: "pull again, with `sudo -E`",
    trustCa: "Save the CA certificate as `/etc/containerd/certs.d/HOST/ca.crt`, or name it in `hosts.toml` there.",
    allowHttp: `Give \`nerdctl\` the flag \`--insecure-registry\`, or the \`http://\` URL in ${hostsFile}.`,
    logIn: "Run `nerdctl login HOST` as the user who pulls.",
    useMirror: `Name the mirror in ${hostsFile}. nerdctl does not read the mirrors in config.toml.`,
    proxyCatch:
      "nerdctl downloads the image itself, so the proxy in containerd's systemd unit does not apply, and sudo removes the shell's proxy variables.",
  },
};
