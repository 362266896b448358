import { isIP } from "node:net";
import { requireOneOf, UsageError } from "../errors.js";
import { imageFormats, type HostEntry, type ImageRequest, type Site } from "../services/protocol.js";
import type { Cell } from "./cell.js";
import { formatReference, parseReference, type ImageReference } from "./reference.js";

export interface ImageOptions {
  /** An OCI index unless given. `docker` is a Docker manifest list. */
  format?: ImageRequest["format"];
  /** Further files in the image, by path. All are executable. */
  files?: Record<string, string | Uint8Array>;
}

export interface PublishOptions extends ImageOptions {
  /** Returns `NAME@sha256:…` in place of the tag. */
  byDigest?: boolean;
  /** The registry stands inside the firewall, so nodes reach it directly. */
  internal?: boolean;
}

function imageRequest(
  site: Site,
  reference: ImageReference,
  { format = "oci", files = {} }: ImageOptions,
): ImageRequest {
  const encoded = Object.entries(files).map(
    ([path, content]) => [path, Buffer.from(content).toString("base64")] as const,
  );
  return {
    site,
    repository: reference.repository,
    tag: reference.tag ?? "latest",
    format: requireOneOf("format", format, imageFormats),
    files: Object.fromEntries(encoded),
  };
}

/** The hosts and images that exist for one cell. */
export class Internet {
  private readonly sites = new Map<string, Promise<Site>>();

  constructor(private readonly cell: Cell) {}

  async publish(text: string, options: PublishOptions): Promise<string> {
    const reference = parseReference(text);
    const host = this.host(reference.host);
    if (options.internal) host.direct = "open";
    this.cell.networkChanged();

    const request = imageRequest(await this.site(host, reference.port), reference, options);
    const { index } = await this.cell.askRegistry((registry) => registry.publish(this.cell.id, request));
    this.cell.published.set(formatReference({ ...reference, digest: undefined }), [index]);
    // A digest names content, so one that the scenario gave can only be replaced by our own.
    if (reference.digest) return formatReference({ ...reference, digest: index });
    return formatReference(options.byDigest ? { ...reference, tag: undefined, digest: index } : reference);
  }

  async archive(text: string, options: ImageOptions): Promise<Buffer> {
    const reference = parseReference(text);
    const request = imageRequest({ name: reference.host, address: "", port: reference.port }, reference, options);
    const name = formatReference({ ...reference, digest: undefined });
    return Buffer.from(await this.cell.askRegistry((registry) => registry.archive(name, request)), "base64");
  }

  private host(name: string): HostEntry {
    if (isIP(name) || name === "localhost") {
      throw new UsageError(
        `The lab cannot publish under ${name}: it finds hosts by name. Use one such as registry.corp.test.`,
      );
    }
    const { hosts } = this.cell.network;
    const known = hosts.find((host) => host.name === name);
    if (known) return known;
    const host = { name, address: this.cell.rig.pools.hosts.take() };
    hosts.push(host);
    return host;
  }

  private site({ name, address }: HostEntry, port: number): Promise<Site> {
    const site = { name, address, port };
    const key = `${name}:${port}`;
    const open = (): Promise<Site> =>
      this.cell.askRegistry((registry) => registry.openSite(this.cell.id, site)).then(() => site);
    const opened = this.sites.get(key) ?? open();
    this.sites.set(key, opened);
    return opened;
  }
}
