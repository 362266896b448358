import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { chunksOf, pieceBytes, type Content } from "../support/content.js";
import { messageOf, requireOneOf, UsageError } from "../support/errors.js";
import { localPath } from "../support/local-path.js";
import { imageFormats, type ImageRequest } from "../services/protocol.js";
import type { LabState } from "./lab-state.js";
import { hostNamed } from "./hosts.js";
import { formatReference, type ImageReference } from "../formats/image-reference.js";
import { parsePlatform } from "./platform.js";
import type { Registries } from "./registries.js";
import { fetchFromSpool, sendToSpool } from "./spool.js";

export interface ImageOptions {
  /** An OCI index unless given. `docker` is a Docker manifest list. */
  format?: ImageRequest["format"];
  /**
   * Such as `linux/arm64`, in place of the nodes' own. A foreign image holds only a BusyBox that no processor or
   * emulator accepts, so running it gives `exec format error`.
   */
  platform?: string;
  /**
   * Further files in the image, by path. A `file:` URL stands for that file's content. All are executable. The registry
   * keeps layers in memory, and may use half of the engine's.
   */
  files?: Record<string, Content | URL>;
}

export interface PublishOptions extends ImageOptions {
  /**
   * Your own image: its name on the engine, or the path or file URL of a `docker save` archive or an OCI layout. A
   * relative path starts at the working folder. If the source has several images, the one with the published name is
   * taken. It must match the engine's platform, and cannot be combined with `files`, `format`, `platform` or `index`.
   * The digest can differ from the original registry's, because `docker save` may rewrite the manifest or omit
   * platforms; `byDigest` tells it.
   */
  from?: string | URL;
  /** With `false`, the tag names the manifest itself, so a client cannot choose by platform. */
  index?: boolean;
  /** Returns `NAME@sha256:…` in place of the tag. */
  byDigest?: boolean;
  /** The registry stands inside the firewall, so nodes reach it directly. */
  internal?: boolean;
}

/** Sends the files ahead of the request that it gives. */
async function imageRequest(
  state: LabState,
  { host, repository, tag = "latest" }: ImageReference,
  { format = "oci", files = {}, platform: platformText, index = true }: PublishOptions,
): Promise<ImageRequest> {
  requireOneOf("format", format, imageFormats);
  const platform = platformText === undefined ? undefined : parsePlatform(platformText);
  if (typeof index !== "boolean") throw new UsageError('"index" of lab.publish() must be true or false.');
  const sources = Object.entries(files).map(([path, content]) => ({ path, content, bytes: 0 }));
  // A stream that fails before its turn throws when that comes, and must not end the process now.
  for (const { content } of sources) if (content instanceof Readable) content.on("error", () => undefined);
  async function* endToEnd(): AsyncGenerator<Uint8Array> {
    for (const source of sources) {
      const { path, content } = source;
      try {
        const opened =
          content instanceof URL ? createReadStream(localPath(content), { highWaterMark: pieceBytes }) : content;
        for await (const chunk of chunksOf(opened)) {
          source.bytes += chunk.length;
          yield chunk;
        }
      } catch (error) {
        throw new UsageError(`Could not read the content for ${path} in the image: ${messageOf(error)}`);
      }
    }
  }
  const contents = await sendToSpool(state, endToEnd());
  const sizes = sources.map(({ path, bytes }) => ({ path, bytes }));
  return { host, repository, tag, format, platform, index, files: sizes, contents };
}

/** Pushes what was sent to a host's repository. Gives its digest, or why the registry refused it. */
type Push = (hostAddress: string) => Promise<string | UsageError>;

async function sendTestImage(state: LabState, reference: ImageReference, options: PublishOptions): Promise<Push> {
  const request = await imageRequest(state, reference, options);
  return (hostAddress) =>
    state.services.askRegistry((registry) => registry.publish(state.id, hostAddress, request), request.contents.bytes);
}

async function sendOwn(
  state: LabState,
  reference: ImageReference,
  from: string | URL,
  options: PublishOptions,
): Promise<Push> {
  const clash = (["files", "format", "platform", "index"] as const).find((option) => options[option] !== undefined);
  if (clash) {
    throw new UsageError(
      `lab.publish() cannot take \`${clash}\` with \`from\`, which publishes an image as it is. Leave one out.`,
    );
  }
  // Loaded when used, so that other runs do not wait for zod.
  const { sendOwnImage } = await import("./own-image.js");
  const image = await sendOwnImage(state, reference, from);
  const { repository, tag = "latest" } = reference;
  return async (hostAddress) => {
    const { refusal } = await state.services.askRegistry((registry) =>
      registry.publishOwn(state.id, hostAddress, repository, tag, image),
    );
    if (refusal === undefined) return image.manifests.at(-1)!.digest;
    return new UsageError(
      `The registry refused a manifest of ${String(from)}: ${refusal}. Build or save the image again.`,
    );
  };
}

/** Gives the reference to pull it by. */
export async function publishImage(
  state: LabState,
  registries: Registries,
  reference: ImageReference,
  options: PublishOptions,
): Promise<string> {
  // A bad name is refused now, since the rest is not waited for.
  hostNamed(state, reference.host);
  const opened = registries.site(reference);
  opened.catch(() => undefined);
  const { from } = options;
  const sent = from === undefined ? sendTestImage(state, reference, options) : sendOwn(state, reference, from, options);
  sent.catch(() => undefined);
  const queued = state.services.queuePublish(async () => {
    // Bad input fails this call below, and not the steps that wait on the queue.
    const push = await sent.catch(() => undefined);
    const outcome = await push?.((await opened).contentOf);
    if (typeof outcome === "string") state.published.set(formatReference({ ...reference, digest: undefined }), outcome);
    return outcome;
  });
  // From here on the scenario may change its buffers and files.
  await sent;
  if (from === undefined && !reference.digest && !options.byDigest) return formatReference(reference);
  const digest = await queued;
  if (digest instanceof UsageError) throw digest;
  // A digest names content, so one that the scenario gave can only be replaced by our own.
  if (reference.digest) return formatReference({ ...reference, digest });
  return formatReference(options.byDigest ? { ...reference, tag: undefined, digest } : reference);
}

export async function archiveImage(state: LabState, reference: ImageReference, options: ImageOptions): Promise<Buffer> {
  const request = await imageRequest(state, reference, options);
  const name = formatReference({ ...reference, digest: undefined });
  const archive = await state.services.askRegistry(
    (registry) => registry.archive(state.id, name, request),
    request.contents.bytes,
  );
  return fetchFromSpool(state, archive);
}
