import { isIPv4 } from "node:net";
import { requireKnownOptions, UsageError } from "../support/errors.js";
import type { Node } from "../node/node.js";
import { bootNode, type NodeOptions } from "./boot-node.js";
import type { AttachOptions, LabContainer, UnstartedContainer } from "../testcontainers/types.js";
import { attachContainer } from "./containers.js";
import { RigClosed } from "./endings.js";
import type { LabState } from "./lab-state.js";
import { addressOf, LabDns, LabFirewall, placeInside } from "./hosts.js";
import { LabProxy } from "./lab-proxy.js";
import { canBeLabHost, hostOf, parseReference } from "../formats/image-reference.js";
import { Registries, type Registry, type RegistryOptions } from "./registries.js";
import { defineSite, type ContainerSite, type LabSite, type SiteOptions } from "./sites.js";
import { openCluster, type Cluster, type ClusterOptions } from "./cluster/cluster.js";
import { chooseColumn, type Column } from "./columns.js";
import { packRelease, type ContainerdRelease, type ReleaseOptions } from "./containerd-release.js";
import { DebianMirror } from "./debian-mirror.js";
import { archiveImage, publishImage, type ImageOptions, type PublishOptions } from "./test-images.js";

/** The world of one scenario. No other lab sees its names, images, rules or records. */
export class Lab {
  readonly proxy: LabProxy;
  readonly dns: LabDns;
  readonly firewall: LabFirewall;
  private readonly registries: Registries;
  private readonly mirror: DebianMirror;

  constructor(
    private readonly state: LabState,
    private readonly column: Column,
  ) {
    this.proxy = new LabProxy(state, "proxy.corp.test");
    this.dns = new LabDns(state);
    this.firewall = new LabFirewall(state);
    this.registries = new Registries(state);
    this.mirror = new DebianMirror(state);
    state.publish = (image) => this.publish(image);
  }

  /** Sets up how a registry behaves, before or after its images are published. A later call replaces an earlier one. */
  registry(host: string, options: RegistryOptions & { clientCertificate: true }): Promise<Required<Registry>>;
  registry(host: string, options?: RegistryOptions): Promise<Registry>;
  registry(host: string, options: RegistryOptions = {}): Promise<Registry> {
    return this.registries.define(host, options);
  }

  /** A web host behind the proxy, on HTTP and HTTPS. A later call replaces an earlier one. */
  site<Started>(
    host: string,
    options: SiteOptions & { container: UnstartedContainer<Started> },
  ): Promise<ContainerSite<Started>>;
  site(host: string, options?: SiteOptions): Promise<LabSite>;
  site(host: string, options: SiteOptions = {}): Promise<LabSite> {
    return defineSite(this.state, host, options);
  }

  /**
   * Serves these packages at deb.debian.org and security.debian.org, so that `apt-get update && apt-get install` works
   * on every Debian node, even one that boots later. A later call adds packages. They are Debian's own files from
   * `main`, with what they need or recommend, and are downloaded once for each node image. The index is the lab's, and
   * nodes get its key in apt's keyrings. The other components, and the updates, backports and security suites, are
   * empty.
   */
  debianMirror(packages: readonly string[]): Promise<void> {
    return this.mirror.add(packages);
  }

  /** A version or a build of containerd, the cell's unless given, as a tarball like upstream's. Nothing is served. */
  async containerdRelease(label?: string, options: ReleaseOptions = {}): Promise<ContainerdRelease> {
    return packRelease(this.state, chooseColumn(this.column, label), options);
  }

  /** The CA that nodes trust, in PEM. */
  get ca(): string {
    return this.state.shared.authority.cert;
  }

  /**
   * Lets nodes reach lab hosts by outside addresses, such as those of a customer's /etc/hosts. From now on, any other outside
   * address leads to the firewall too.
   */
  translate(hostsByAddress: Record<string, string> = {}): void {
    const pairs = Object.entries(hostsByAddress).map(([address, host]) => {
      if (isIPv4(address) && canBeLabHost(address)) return [address, hostOf(host)] as const;
      throw new UsageError(`"${address}" cannot be translated. Give an IPv4 address that is not loopback.`);
    });
    this.state.translations = { ...this.state.translations, ...Object.fromEntries(pairs) };
  }

  /** The lab's address for a host name, which exists from now on. With `ipv6`, it also takes a node's name. */
  addressOf(host: string, options: { ipv6?: boolean } = {}): string {
    return addressOf(this.state, host, options);
  }

  /** Makes a small runnable image, or the user's own, exist under that name, and returns its full reference. */
  async publish(reference: string, options: PublishOptions = {}): Promise<string> {
    requireKnownOptions("lab.publish()", options, [
      "format",
      "platform",
      "index",
      "files",
      "from",
      "byDigest",
      "internal",
    ]);
    const parsed = parseReference(reference);
    if (options.internal) placeInside(this.state, parsed.host);
    return publishImage(this.state, this.registries, parsed, options);
  }

  /** The same image as `docker save | gzip` would write it. Nothing is published. */
  async archive(reference: string, options: ImageOptions = {}): Promise<Buffer> {
    requireKnownOptions("lab.archive()", options, ["format", "platform", "files"]);
    return archiveImage(this.state, parseReference(reference), options);
  }

  /** Boots a fresh machine. */
  node(options: NodeOptions = {}): Promise<Node> {
    return bootNode(this.state, this.column, options);
  }

  /** Starts a real API server and etcd on a node that has Kubernetes. */
  cluster(node: Node, options: ClusterOptions = {}): Promise<Cluster> {
    return openCluster(this.state, node, options);
  }

  /** Starts a testcontainers `GenericContainer` or module behind the firewall, with the lab's DNS and CA. */
  attach<Started>(container: UnstartedContainer<Started>, options: AttachOptions = {}): Promise<LabContainer<Started>> {
    return attachContainer(this.state, container, options);
  }

  /** Removes its nodes, names and images. If the lab broke, it rejects with that, even if the error was caught before. */
  async close(): Promise<void> {
    const broken = this.state.isClosed ? undefined : this.state.watchdog.error;
    await this.state.close();
    if (broken && !(broken instanceof RigClosed)) throw broken;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
