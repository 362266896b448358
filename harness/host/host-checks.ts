import { existsSync, readFileSync, statfsSync } from "node:fs";
import { release } from "node:os";
import { gunzipSync } from "node:zlib";

export interface HostFinding {
  subject: string;
  /** A note is worth knowing, but does not stop a run. */
  level: "ok" | "note" | "problem";
  detail: string;
  remedy?: string;
}

/** The text of a file, or "" if it cannot be read. */
export type ReadText = (path: string) => string;

export function readHostText(path: string): string {
  try {
    const bytes = readFileSync(path);
    return (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  } catch {
    return "";
  }
}

const kernelFeatures = [
  { module: "overlay", option: "OVERLAY_FS", use: "image layers" },
  { module: "bridge", option: "BRIDGE", use: "the lab's network" },
  { module: "veth", option: "VETH", use: "joining containers to the network" },
  { module: "macvlan", option: "MACVLAN", use: "keeping nodes behind the firewall" },
  { module: "nf_tables", option: "NF_TABLES", use: "the gateway's firewall" },
];

export function checkKernel(read: ReadText): HostFinding[] {
  const config = read("/proc/config.gz") || read(`/boot/config-${release()}`);
  const modules = ["modules.builtin", "modules.dep"]
    .map((file) => read(`/lib/modules/${release()}/${file}`))
    .join("\n");
  const loaded = read("/proc/modules");

  const features = kernelFeatures.map(({ module, option, use }): HostFinding => {
    const present =
      config.includes(`CONFIG_${option}=y`) ||
      new RegExp(`^${module} `, "m").test(loaded) ||
      modules.includes(`/${module}.ko`);
    if (present) return { subject: module, level: "ok", detail: `available, for ${use}` };
    const absent = config !== "" && !config.includes(`CONFIG_${option}=m`);
    return absent
      ? {
          subject: module,
          level: "problem",
          detail: `not in this kernel, and needed for ${use}`,
          remedy: `Boot a kernel built with CONFIG_${option}.`,
        }
      : {
          subject: module,
          level: "note",
          detail: `cannot tell whether this kernel has it, and it is needed for ${use}`,
          remedy: `If runs fail, on the host: sudo modprobe ${module}`,
        };
  });
  const cgroup2: HostFinding = /\bcgroup2$/m.test(read("/proc/filesystems"))
    ? { subject: "cgroup2", level: "ok", detail: "available, for systemd in the nodes" }
    : {
        subject: "cgroup2",
        level: "problem",
        detail: "not in this kernel, and systemd in the nodes needs it",
        remedy: "Boot Linux 4.15 or later, with CONFIG_CGROUPS.",
      };
  return [cgroup2, ...features];
}

/** Each node's systemd, journal and containerd take inotify instances, all from root's one allowance. */
export function checkInotify(read: ReadText): HostFinding[] {
  const limits = [
    { name: "max_user_instances", least: 128, comfortable: 512 },
    { name: "max_user_watches", least: 4096, comfortable: 8192 },
  ];
  return limits.map(({ name, least, comfortable }): HostFinding => {
    const text = read(`/proc/sys/fs/inotify/${name}`).trim();
    if (!text)
      return {
        subject: "inotify",
        level: "problem",
        detail: `${name} is missing`,
        remedy: "Boot a kernel built with CONFIG_INOTIFY_USER.",
      };
    const detail = `${name} is ${text}`;
    if (Number(text) >= comfortable) return { subject: "inotify", level: "ok", detail };
    return {
      subject: "inotify",
      level: Number(text) < least ? "problem" : "note",
      detail: `${detail}, which limits how many nodes can run at once`,
      remedy: `Lower --concurrency, or: sudo sysctl fs.inotify.${name}=${comfortable}`,
    };
  });
}

export function freeBytes(folder: string): number | undefined {
  if (!existsSync(folder)) return undefined;
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

export function checkDisk(folder: string, free: number | undefined, imagesBuilt: boolean): HostFinding {
  if (free === undefined)
    return { subject: "disk", level: "note", detail: `not checked, because ${folder} is not visible to pullrig` };
  const neededGiB = imagesBuilt ? 1 : 4;
  const detail = `${(free / 2 ** 30).toFixed(1)} GiB free in ${folder}`;
  if (free >= neededGiB * 2 ** 30) return { subject: "disk", level: "ok", detail };
  return {
    subject: "disk",
    level: "problem",
    detail: `${detail}, and ${imagesBuilt ? "a run" : "building the images"} needs ${neededGiB} GiB`,
    remedy: "Free some space there. The private engine can be moved with PULLRIG_ENGINE_DIR.",
  };
}

export function checkSelinux(securityOptions: readonly string[]): HostFinding[] {
  if (!securityOptions.includes("name=selinux")) return [];
  return [
    {
      subject: "engine",
      level: "note",
      detail: "uses SELinux, which is untested. Nodes and the gateway run unconfined, with label=disable",
      remedy: "If a run fails, look for denials: sudo ausearch -m avc -ts recent",
    },
  ];
}

/** A node's systemd must own its cgroup. In a user namespace it can only if the host has delegated that cgroup. */
export function checkUserNamespace(securityOptions: readonly string[], cgroupVersion = "1"): HostFinding[] {
  const mode = /name=(rootless|userns)/.exec(securityOptions.join())?.[1];
  if (!mode) return [];
  const remedy = "Set DOCKER_HOST to a Docker engine that runs as root, without userns-remap.";
  if (mode === "rootless" && cgroupVersion === "2")
    return [
      {
        subject: "engine",
        level: "note",
        detail: "is rootless, which is untested",
        remedy: `If nodes do not boot: ${remedy}`,
      },
    ];
  const cause = mode === "rootless" ? "is rootless on cgroup v1" : "has userns-remap on";
  return [
    { subject: "engine", level: "problem", detail: `${cause}, so systemd in a node cannot make cgroups`, remedy },
  ];
}
