import { requireOneOf } from "../errors.js";
import { imageFormats, type ImageRequest } from "../services/protocol.js";
import type { Cell } from "./cell.js";
import { hostNamed } from "./hosts.js";
import { formatReference, type ImageReference } from "./reference.js";
import type { Registries } from "./registries.js";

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
  { host, repository, tag = "latest" }: ImageReference,
  { format = "oci", files = {} }: ImageOptions,
): ImageRequest {
  const encoded = Object.entries(files).map(
    ([path, content]) => [path, Buffer.from(content).toString("base64")] as const,
  );
  return {
    host,
    repository,
    tag,
    format: requireOneOf("format", format, imageFormats),
    files: Object.fromEntries(encoded),
  };
}

/** Gives the reference to pull it by. */
export async function publishImage(
  cell: Cell,
  registries: Registries,
  reference: ImageReference,
  options: PublishOptions,
): Promise<string> {
  const request = imageRequest(reference, options);
  // A bad name is refused now, since the rest is not waited for.
  hostNamed(cell, reference.registry);
  const opened = registries.site(reference.registry);
  opened.catch(() => undefined);
  const pushed = cell.queuePublish(async () => {
    const { contentOf } = await opened;
    const digest = await cell.askRegistry((registry) => registry.publish(cell.id, contentOf, request));
    cell.published.set(formatReference({ ...reference, digest: undefined }), digest);
    return digest;
  });
  // A digest names content, so one that the scenario gave can only be replaced by our own.
  if (reference.digest) return formatReference({ ...reference, digest: await pushed });
  return formatReference(options.byDigest ? { ...reference, tag: undefined, digest: await pushed } : reference);
}

export async function archiveImage(cell: Cell, reference: ImageReference, options: ImageOptions): Promise<Buffer> {
  const request = imageRequest(reference, options);
  const name = formatReference({ ...reference, digest: undefined });
  return Buffer.from(await cell.askRegistry((registry) => registry.archive(name, request)), "base64");
}
