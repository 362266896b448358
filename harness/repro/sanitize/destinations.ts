import { posix } from "node:path";
import type { FileRole } from "../customer.js";
import { dropInFolders, managerConfigPath, managerFolders, unitFolders } from "../../formats/systemd/load-order.js";
import { containerdService } from "../../runtimes/containerd/paths.js";

export type Format = "unit" | "environment" | "config" | "hosts" | "certificate" | "etc-hosts";

/** Takes a file that containerd needs, but whose own place is not allowed. Nothing on a node looks here. */
export const movedFolder = "/var/lib/pullrig-moved";

/** Folders that a node lacks, or that only containerd reads. */
const dataFolder =
  /^\/(?:etc\/(?:containerd|docker|kubernetes|rancher|k0s|eks|sysconfig|conf\.d|environment\.d|certs\.d|[\w.-]*proxy[\w.-]*)|var\/lib\/rancher|var\/snap|run\/(?:k0s|metadata))\//;
/** Names that no file of a node has, in /etc or /etc/default. */
const ownName = /^\/etc\/(?:default\/)?[^/]*(?:(?:proxy|containerd|docker|kube|crio|k3s|rke2|k0s)[^/]*|\.env)$/;
const trustFolder =
  /^\/(?:usr\/(?:local\/)?share\/ca-certificates|etc\/pki|etc\/ssl\/certs(?!\/ca-certificates\.crt$)|etc\/certs|opt\/certs)\//;
/** Services that a node lacks, so that their whole unit replaces none of its own. */
const absentService = /^(?:docker|cri-docker|crio|kubelet|k3s|k0s|rke2|snap|buildkit)[\w.@-]*\.service$/;

/** Absolute, with no `..`, and nothing that a unit file or a shell would read as more than a name. */
export function isPlainPath(path: string): boolean {
  const names = path.split("/").slice(1);
  const plain = (name: string): boolean => /^[\w.@+:,~()# -]{1,255}$/.test(name) && !/^\.\.?$/.test(name);
  return path.startsWith("/") && path.length < 1024 && names.every(plain);
}

/** A plain path, but for `*` and `?` in its last name. */
export function isPlainPattern(pattern: string): boolean {
  return isPlainPath(pattern.replace(/[*?](?=[^/]*$)/g, "x"));
}

/** containerd finds TOML files by itself, so no other format may have such a name. */
export function isEnvironmentPlace(path: string): boolean {
  const { dir, base } = posix.parse(path);
  if (path.endsWith(".toml")) return false;
  const besideUnits = unitFolders.includes(dir) && base.endsWith(".env");
  const besideDropIns = dropInFolders(containerdService.unit).includes(dir) && !base.endsWith(".conf");
  return path === "/etc/environment" || besideUnits || besideDropIns || dataFolder.test(path) || ownName.test(path);
}

export function isConfigPlace(path: string): boolean {
  return !path.endsWith("/hosts.toml") && (dataFolder.test(path) || (ownName.test(path) && path.endsWith(".toml")));
}

function isOtherUnitPlace(path: string): boolean {
  const { dir, base } = posix.parse(path);
  if (unitFolders.includes(dir)) return absentService.test(base) || base.endsWith(".conf");
  const misplaced = /^\/etc\/systemd\/containerd[^/]*$/.test(dir);
  return misplaced || (unitFolders.includes(posix.dirname(dir)) && dir.endsWith(".d") && !base.endsWith(".env"));
}

/** How a file in this role is read at this path. Undefined if it may not be written there. */
export function formatAt(path: string, role: FileRole): Format | undefined {
  if (!isPlainPath(path)) return undefined;
  const { dir, base } = posix.parse(path);
  const only = (allowed: boolean, format: Format): Format | undefined => (allowed ? format : undefined);
  switch (role) {
    case "unit":
    case "drop-in":
      return only(
        (base === "containerd.service" && unitFolders.includes(dir)) ||
          dropInFolders(containerdService.unit).includes(dir) ||
          isOtherUnitPlace(path),
        "unit",
      );
    case "other-unit":
      return isOtherUnitPlace(path) ? "unit" : only(isEnvironmentPlace(path), "environment");
    case "manager-config":
      return only(path === managerConfigPath || managerFolders.includes(dir), "unit");
    case "environment-file":
    case "login-environment":
      return only(isEnvironmentPlace(path), "environment");
    case "containerd-config":
      return only(isConfigPlace(path), "config");
    case "hosts-toml":
      return only(
        (dataFolder.test(path) || /^\/(?:etc|opt)\/[\w-]+\/certs\.d\//.test(path)) &&
          /^hosts?\./i.test(base) &&
          !dir.endsWith("/conf.d"),
        "hosts",
      );
    case "certificate":
      return only((dataFolder.test(path) || trustFolder.test(path)) && /\.(?:crt|pem|cer)$/i.test(base), "certificate");
    case "etc-hosts":
      return only(path === "/etc/hosts", "etc-hosts");
    case "profile":
      return undefined;
  }
}
