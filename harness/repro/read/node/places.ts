import type { FileRole } from "../../customer.js";
import { matchesWildcard } from "../../../formats/wildcard.js";

export const dropInFolder = "/etc/systemd/system/containerd.service.d";

export interface Place {
  pattern: string;
  role: FileRole;
  /** The file matters only if it sets a proxy. */
  ifProxy?: boolean;
  /** The distribution that starts a containerd of its own with this file's variables. */
  distribution?: "k3s" | "RKE2" | "MicroK8s";
}

const systemdFolders = ["/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"].map((top) => `${top}/systemd`);
const unitFolders = [...systemdFolders.map((folder) => `${folder}/system`), "/etc/systemd/system.control"];
const defaultsFolders = ["/etc/default", "/etc/sysconfig"];

function under(folders: string[], ...names: string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
}

function places(role: FileRole, patterns: string[], rest: Partial<Place> = {}): Place[] {
  return patterns.map((pattern) => ({ pattern, role, ...rest }));
}

/** Where files are looked for without being named. The first place that matches a path gives its role. */
export const usualPlaces: Place[] = [
  ...places("unit", under(unitFolders, "containerd.service")),
  ...places("drop-in", under(unitFolders, "containerd.service.d/*")),
  ...places("drop-in", under(unitFolders, "service.d/*"), { ifProxy: true }),
  ...places("environment-file", under(defaultsFolders, "containerd")),
  ...places(
    "environment-file",
    [...under(defaultsFolders, "k3s", "k3s-agent"), "/etc/systemd/system/k3s*.service.env"],
    { distribution: "k3s" },
  ),
  ...places("environment-file", [...under(defaultsFolders, "rke2-*"), ...under(unitFolders, "rke2-*.env")], {
    distribution: "RKE2",
  }),
  ...places("environment-file", ["/var/snap/microk8s/current/args/containerd-env"], { distribution: "MicroK8s" }),
  ...places("login-environment", ["/etc/environment"]),
  ...places("manager-config", under(systemdFolders, "system.conf", "system.conf.d/*"), { ifProxy: true }),
  ...places("containerd-config", ["/etc/containerd/config.toml"]),
  ...places("hosts-toml", ["/etc/containerd/certs.d/*/*.toml", "/etc/docker/certs.d/*/hosts.toml"]),
  ...places("certificate", [
    ...under(["/usr/local/share/ca-certificates"], "*", "*/*"),
    ...under(["/etc/pki/ca-trust/source/anchors", "/etc/pki/trust/anchors"], "*"),
    ...under(["/etc/containerd/certs.d/*", "/etc/docker/certs.d/*"], "*.crt"),
  ]),
  ...places("etc-hosts", ["/etc/hosts"]),
  ...places(
    "profile",
    [
      ...under(["/etc"], "profile", "profile.d/*", "bash.bashrc", "bashrc", "juju-proxy.conf"),
      ...under(["/root", "/home/*"], ".profile", ".bash_profile", ".bashrc"),
    ],
    { ifProxy: true },
  ),
  ...places(
    "other-unit",
    [...under(unitFolders, "*", "*/*"), ...under(defaultsFolders, "*"), "/etc/systemd/containerd*/*"],
    { ifProxy: true },
  ),
];

const patternParts = usualPlaces.map(({ pattern }) => pattern.split("/").slice(1));

/** The usual place that a path ends with, such as /etc/environment for /tmp/case/etc/environment. */
export function placeIn(path: string): { place: Place; path: string } | undefined {
  const parts = path.split("/").slice(1);
  const index = patternParts.findIndex((pattern) => {
    const skipped = parts.length - pattern.length;
    return skipped >= 0 && pattern.every((part, at) => matchesWildcard(part, parts[skipped + at]!));
  });
  if (index < 0) return undefined;
  return { place: usualPlaces[index]!, path: `/${parts.slice(-patternParts[index]!.length).join("/")}` };
}
