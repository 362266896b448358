// Whether Docker pulls on a node, and what its log tells of it.
import type { LoggedFailure } from "../../read/log/index.js";
import { unitFolders } from "../../../formats/systemd/load-order.js";
import type { RuntimeService } from "../../customer.js";
import { under } from "../../places.js";
import type { NodeSigns } from "../model.js";
import { configPath as containerdConfig, containerdService, hostsFolder } from "../../../runtimes/containerd/paths.js";
import { clientConfigs, configPath, dockerService } from "./places.js";

const containerdFiles = [containerdConfig, ...under(unitFolders, containerdService.unit)];
const kubeletFlags = "/var/lib/kubelet/kubeadm-flags.env";
export const signFiles = [...containerdFiles, kubeletFlags];

const otherRuntimesFiles = ["/etc/container*/*", "/etc/systemd/system/*.service.d/*"];

/** Every Docker host has containerd's unit too, and a config.toml that turns CRI off or names only its CNI folders. */
function kubernetesUsesContainerd(node: NodeSigns): boolean {
  const lines = containerdFiles.flatMap((path) => node.linesOf(path)).filter((line) => !line.startsWith("#"));
  const has = (sign: RegExp): boolean => lines.some((line) => sign.test(line));
  // Only a kubelet that drove Docker itself took --network-plugin.
  if (node.linesOf(kubeletFlags).some((line) => /--network-plugin|dockershim|cri-dockerd/.test(line))) return false;
  if (node.hasUnit("cri-docker.service") || has(/^disabled_plugins\s*=.*\bcri\b/)) return false;
  if (has(/sandbox_image|pinned_images|SystemdCgroup|\bcri\b.*\.registry|^(ExecStart=.*\s)?--config\b/)) return true;
  const hasKubelet = node.hasUnit("kubelet.service") || node.find("/var/lib/kubelet/*").length > 0;
  const hasContainerd = lines.length > 0 || node.hasUnit(containerdService.unit);
  return (hasKubelet && hasContainerd) || node.find(`${hostsFolder}/*/hosts.toml`).length > 0;
}

export function isOn(node: NodeSigns): boolean {
  const files = node.find(configPath);
  // Other programs keep their logins in the client's file too.
  const hasOnlyClient = node.find(...clientConfigs).length > 0 && node.find(...otherRuntimesFiles).length === 0;
  return (node.hasUnit(dockerService.unit) || files.length > 0 || hasOnlyClient) && !kubernetesUsesContainerd(node);
}

/** The keys that dockerd's words name as unknown, and as set by a flag too. */
export function keysRefusedIn(said: string): { unknown: string[]; flagged: string[] } {
  const unknown = /don't match any configuration option: ([^\n"]*)/.exec(said)?.[1]?.split(",") ?? [];
  const flagged = [...said.matchAll(/([\w-]{1,64}): \(from flag/g)].map(([, key = ""]) => key);
  return { unknown: unknown.map((key) => key.trim()), flagged };
}

export const usesContainerdStore = (logged?: LoggedFailure): boolean =>
  /failed to resolve reference/.test(logged?.message ?? "");

export function toldBy(logged: LoggedFailure): Partial<RuntimeService> {
  const { unknown, flagged } = keysRefusedIn(logged.message);
  const certificate = /for client certificate (\S+\.cert)/.exec(logged.message)?.[1];
  const refused = [...unknown, ...flagged, ...(certificate ? [certificate] : [])];
  return {
    ...(refused.length > 0 && { refused, flagged }),
    ...(usesContainerdStore(logged) && { containerdStore: true }),
    // Only the classic store pings a registry.
    ...(/Get \\?"?https?:\/\/[^/\s]+\/v2\/\\?"?:/.test(logged.message) && { containerdStore: false }),
  };
}
