// Whether Docker pulls on a node, and which Docker it is.
import { UsageError } from "../../../support/errors.js";
import type { LoggedFailure } from "../../read/log/index.js";
import { unitFolders } from "../../../formats/systemd/load-order.js";
import type { Customer, Service } from "../../customer.js";
import { under } from "../../places.js";
import type { NodeSigns } from "../model.js";
import { configPath as containerdConfig, containerdService, hostsFolder } from "../../../runtimes/containerd/paths.js";
import { proxyKeys } from "./keys.js";
import { clientConfigs, configPath, dockerService, otherDockers } from "./places.js";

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
  const files = node.find(configPath, ...otherDockers.flatMap(({ signs }) => signs));
  // Other programs keep their logins in the client's file too.
  const hasOnlyClient = node.find(...clientConfigs).length > 0 && node.find(...otherRuntimesFiles).length === 0;
  return (node.hasUnit(dockerService.unit) || files.length > 0 || hasOnlyClient) && !kubernetesUsesContainerd(node);
}

/** A fix for the system's Docker would be proved in the lab, and change nothing for another. */
export function requireSystemsDocker(node: NodeSigns, logged?: LoggedFailure): string {
  const said = `${logged?.unit ?? ""} ${logged?.message ?? ""}`;
  const other = otherDockers.find(({ inLog, signs, config }) => {
    const files = node.find(...signs, config.replace(/^~/, "/home/*"));
    return inLog.test(said) || files.length > 0;
  });
  if (!other) return dockerService.unit;
  throw new UsageError(
    `This node has ${other.name}, which pullrig cannot rebuild. It reads neither ${configPath} nor the drop-ins of the ` +
      `system's ${dockerService.unit}: its proxy belongs in ${other.dropIns}, and its settings in ${other.config}. ` +
      "To have those files checked, give copies of them by themselves, with --runtime docker and no log.",
  );
}

/** The keys that dockerd's words name as unknown, and as set by a flag too. */
export function keysRefusedIn(said: string): { unknown: string[]; flagged: string[] } {
  const unknown = /don't match any configuration option: ([^\n"]*)/.exec(said)?.[1]?.split(",") ?? [];
  const flagged = [...said.matchAll(/([\w-]{1,64}): \(from flag/g)].map(([, key = ""]) => key);
  return { unknown: unknown.map((key) => key.trim()), flagged };
}

const usesContainerdStore = (logged?: LoggedFailure): boolean =>
  /failed to resolve reference/.test(logged?.message ?? "");

export function toldBy(logged: LoggedFailure): Partial<Service> {
  const { unknown, flagged } = keysRefusedIn(logged.message);
  const certificate = /for client certificate (\S+\.cert)/.exec(logged.message)?.[1];
  const refused = [...unknown, ...flagged, ...(certificate ? [certificate] : [])];
  return {
    ...(refused.length > 0 && { refused, flagged }),
    ...(usesContainerdStore(logged) && { containerdStore: true }),
  };
}

/** Each built-in label, with the first Docker that it stands for. Up to 20.10.7 Go fell back on HTTP_PROXY. */
const builtIn = [
  { label: "2.1", docker: "28.5", from: [27, 0, 0] },
  { label: "1.7", docker: "26.1", from: [23, 0, 0] },
  { label: "1.6", docker: "20.10.24", from: [20, 10, 8] },
  { label: "1.4", docker: "20.10.5", from: [0, 0, 0] },
];

function versionSuggestedBy(logged?: LoggedFailure): [version: string, why: string] {
  const message = logged?.message ?? "";
  if (/\b(Get|Head) https?:\/\//.test(message))
    return ["20.10.5", "The log's wording is that of Docker before 20.10.8"];
  if (keysRefusedIn(message).unknown.some((key) => Object.values(proxyKeys).includes(key)))
    return ["20.10.24", "The log shows a Docker before 23, which does not know proxies in daemon.json"];
  if (usesContainerdStore(logged)) return ["28.0.0", "The log's wording is that of the containerd image store"];
  return ["26.0.0", "The files do not show Docker's version"];
}

export function assumeVersion(
  { runtimeVersion }: Pick<Customer, "runtimeVersion">,
  logged?: LoggedFailure,
): { label: string; assumption: string } {
  const [version, why] = runtimeVersion
    ? [runtimeVersion, `The customer has Docker ${runtimeVersion}`]
    : versionSuggestedBy(logged);
  const rank = (parts: number[]): number => parts.reduce((sum, part) => sum * 1000 + part, 0);
  const { label, docker } = builtIn.find(({ from }) => rank(from) <= rank(version.split(".").map(Number)))!;
  return { label, assumption: `${why}, and the lab has Docker ${docker}.` };
}
