import type { NodeOptions, PullOptions } from "../../../harness/lab/index.js";

export interface Machine {
  /** As the answer names it. */
  runtime: string;
  /** The daemon that pulls. */
  unit?: string;
  /** A unit that makes one pull each time that it starts. */
  pullingUnit?: string;
  node?: NodeOptions;
  version?: string;
  files?: Record<string, string>;
  /** What restarts the real program, where the stand-in lacks that command. */
  realRestart?: string;
  /** For `repro`. */
  flags?: string[];
  pull?: PullOptions;
}

function standIn(runtime: string, unit: string, environmentFile: string, command = "/usr/bin/containerd"): Machine {
  // Another program in ExecStart= would be an unknown setting, so a script has the runtime's name.
  const program = `/opt/stand-in/${runtime.replace("-", "")}`;
  const lines = [
    "[Unit]",
    "Conflicts=containerd.service",
    "After=containerd.service",
    "[Service]",
    "Type=notify",
    `EnvironmentFile=-${environmentFile}`,
    `ExecStart=${program}`,
  ];
  const files = { [`/etc/systemd/system/${unit}`]: `${lines.join("\n")}\n`, [program]: `#!/bin/sh\nexec ${command}\n` };
  return { runtime, unit, files };
}

const crioSocket = "unix:///run/crio.sock";

/** A customer's node for each runtime. Where the lab lacks the program, a real one runs under its unit and reads its variables. */
export const machines = {
  containerd: { runtime: "containerd", unit: "containerd.service" },
  docker: { runtime: "docker", unit: "docker.service", node: { runtime: "docker" } },
  podman: { runtime: "podman", node: { runtime: "podman" } },
  "podman in a unit": {
    runtime: "podman",
    node: { runtime: "podman" },
    pullingUnit: "image-pull.service",
    files: {
      "/etc/systemd/system/image-pull.service":
        "[Service]\nType=oneshot\nExecStart=/usr/bin/podman pull quay.io/acme/app:1\n",
    },
  },
  // An archive does not say which command was typed.
  nerdctl: {
    runtime: "containerd",
    flags: ["--runtime", "nerdctl"],
    pull: { client: "ctr", local: true, as: "login" },
  },
  "cri-o": {
    ...standIn("cri-o", "crio.service", "/etc/default/crio", `/usr/bin/podman system service --time 0 ${crioSocket}`),
    node: { runtime: "podman" },
    pull: { env: { CONTAINER_HOST: crioSocket } },
  },
  k3s: standIn("k3s", "k3s.service", "/etc/systemd/system/k3s.service.env"),
  rke2: standIn("rke2", "rke2-server.service", "/etc/default/rke2-server"),
  microk8s: {
    ...standIn("microk8s", "snap.microk8s.daemon-containerd.service", "/var/snap/microk8s/current/args/containerd-env"),
    version: "1.6",
    realRestart: "snap restart microk8s",
  },
} satisfies Record<string, Machine>;

export type MachineName = keyof typeof machines;
