import { kubeletConfig } from "../clients/kubelet/config.js";
import type { ImageSpec } from "../engine/images/index.js";
import { requireKnownOptions, requireOneOf, UsageError } from "../support/errors.js";
import { localPath } from "../support/local-path.js";
import { diskBytes, resizeDisk, withSizableStore, type DiskSize } from "../node/disk.js";
import { parseLink, type LinkOptions } from "../node/link.js";
import { Node } from "../node/node.js";
import { runtimes, type RuntimeName } from "../runtimes/index.js";
import type { Runtime } from "../runtimes/runtime.js";
import { egressModes, type Egress } from "../evidence/network-terms.js";
import { chooseColumn, type Column } from "./columns.js";
import type { LabState } from "./lab-state.js";
import { requireFreeName } from "./hosts.js";

const tools = ["podman", "etcd"] as const;
// To apt, a name that ends in a hyphen means "remove it".
const packageName = /^[a-z\d][a-z\d+.-]*[a-z\d+]$/;
const imageName = /^\w[\w.:@-]*(\/\w[\w.:@-]*)*$/;

export interface NodeOptions {
  /** What the firewall does with the node's direct traffic. `drop` unless given. */
  egress?: Egress;
  /** It has an IPv6 address and route as well, under the same firewall. */
  ipv6?: boolean;
  /** Its host name, by which the lab's other nodes find it. `node`, `node2` and so on unless given. */
  name?: string;
  /** A version or a build, in any form that `--containerd` takes. The cell's unless given. */
  containerd?: string;
  /** Further programs. Such a node has containerd 1.7, whatever the lab's version. */
  tools?: readonly (typeof tools)[number][];
  /** `containerd` unless given. With `none`, the scenario installs containerd itself. */
  runtime?: RuntimeName;
  /** Also a real kubelet, kubeadm, kubectl, control plane and etcd. None of them starts at boot. */
  kubernetes?: boolean;
  /** Further Debian packages, in an image that is built once. None of their services starts at boot. */
  packages?: readonly string[];
  /** The local name of your own image, with systemd in it. */
  image?: string;
  /** The size of the disk on which its runtime keeps images and containers, such as `"16MB"`. */
  disk?: DiskSize;
  /** The path beyond the node silently drops larger packets, or is this slow. */
  link?: LinkOptions;
}

export function requirePackageNames(argument: string, packages: readonly unknown[]): void {
  if (!Array.isArray(packages)) throw new UsageError(`${argument} must be a list, such as ["jq", "git"].`);
  for (const name of packages) {
    if (typeof name === "string" && packageName.test(name)) continue;
    throw new UsageError(
      `${JSON.stringify(name)} is not the name of a Debian package. Give one name in each entry, in lower case and with no version.`,
    );
  }
}

function imageFor(options: NodeOptions, runtime: Runtime, column: Column): ImageSpec {
  const { image, packages = [] } = options;
  const hasTools = (options.tools ?? []).map((tool) => requireOneOf("tool", tool, tools)).length > 0;
  requirePackageNames('"packages" of lab.node()', packages);
  if (hasTools && options.containerd !== undefined) {
    throw new UsageError(
      '"tools" names an image with containerd 1.7, so it cannot be combined with "containerd". Use "packages".',
    );
  }
  if (image !== undefined && !(typeof image === "string" && imageName.test(image))) {
    throw new UsageError(`${JSON.stringify(image)} is not an image's name. Give one such as "acme/node:1".`);
  }
  if (image && hasTools) {
    throw new UsageError(
      '"tools" names an image of pullrig\'s, so it cannot be combined with "image". Use "packages".',
    );
  }

  if (image && options.kubernetes) {
    throw new UsageError(
      '"kubernetes" adds to the lab\'s own node, so it cannot be combined with "image". Leave one out.',
    );
  }

  const node: ImageSpec = hasTools ? { kind: "tools" } : chooseColumn(column, options.containerd).image;
  if (node.kind === "custom" && "path" in node.source) localPath(node.source.path);
  const wanted = new Set([...runtime.packages, ...packages]);
  // It comes from the lab's node and not from apt, so that it is the lab's version.
  const containerd = wanted.delete("containerd");
  const installsRuntime = runtime.packages.some((name) => wanted.has(name));
  return {
    kind: "own",
    node: options.kubernetes ? { kind: "kubernetes", node } : node,
    image,
    containerd,
    packages: [...wanted].sort(),
    unit: installsRuntime ? runtime.daemon?.unit : undefined,
    packagesIfOffered: runtime.packagesIfOffered,
  };
}

/** The image of a node that has Kubernetes or another runtime, for `images build` and `images save`. */
export function imageWith(extra: string, column: Column): ImageSpec {
  const others = (Object.keys(runtimes) as RuntimeName[]).filter((name) => name !== "containerd");
  const name = requireOneOf("value of --with", extra, ["kubernetes", ...others] as const);
  return name === "kubernetes"
    ? imageFor({ kubernetes: true }, runtimes.containerd, column)
    : imageFor({}, runtimes[name], column);
}

export async function bootNode(state: LabState, column: Column, options: NodeOptions): Promise<Node> {
  requireKnownOptions("lab.node()", options, [
    "egress",
    "name",
    "containerd",
    "tools",
    "runtime",
    "packages",
    "image",
    "kubernetes",
    "disk",
    "link",
    "ipv6",
  ]);
  const egress = requireOneOf("egress", options.egress ?? "drop", egressModes);
  const { ipv6 = false } = options;
  if (typeof ipv6 !== "boolean")
    throw new UsageError('"ipv6" of lab.node() must be true or false. The lab chooses the address.');
  const link = options.link === undefined ? undefined : parseLink(options.link);
  // IPv6 crosses the link in a tunnel, whose own headers would count against the MTU and the rate.
  if (link && ipv6) {
    throw new UsageError('"link" applies to IPv4 alone, so it cannot be combined with "ipv6". Leave one out.');
  }
  const name = options.name ?? (state.nodeCount === 0 ? "node" : `node${state.nodeCount + 1}`);
  requireFreeName(state, "node", name);
  const runtime =
    runtimes[requireOneOf("runtime", options.runtime ?? "containerd", Object.keys(runtimes) as RuntimeName[])];
  const disk = options.disk === undefined ? undefined : diskBytes(options.disk);
  // The units of a user's image, or the kubelet's, may need the daemon at the boot.
  const daemonCanWait = runtime.firstStartCanWait && !options.image && !options.kubernetes;
  const machine = await state.machines.boot(
    { name, egress, link, ipv6 },
    disk ? withSizableStore(runtime) : runtime,
    imageFor(options, runtime, column),
    daemonCanWait,
  );
  if (disk) await resizeDisk(machine, disk);
  if (link?.mtu) await state.services.askRegistry((registry) => registry.lengthenChains(state.id));
  if (options.tools?.includes("podman")) await state.machines.noteVersion(machine, runtimes.podman);
  if (options.kubernetes) {
    await state.machines.noteVersion(machine, { name: "kubelet", version: ["kubelet", "--version"] });
    await machine.ask(["tee", "/var/lib/kubelet/config.yaml"], JSON.stringify(kubeletConfig, null, 2));
  }
  if (options.containerd !== undefined) {
    for (const program of state.machines.programs) if (program.node === name) program.pinned = true;
  }
  return new Node(machine, state);
}
