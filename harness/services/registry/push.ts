import { once } from "node:events";
import { request, type IncomingMessage, type RequestOptions } from "node:http";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { mediaTypes } from "../media-types.js";
import type { ImageRequest, OwnImage, SpooledBlob } from "../protocol.js";
import { adoptBlob, distributionSocket, removeBlob, requireRoom } from "./distribution.js";
import type { Spool } from "./spool.js";
import { jsonBlob, type Blob, type TestImage } from "./test-image.js";

const uploads = new Map<string, { done: Promise<void>; size: number; labs: Set<string> }>();
/** Blobs up to this size, such as the base layer, stay for the run's later labs. */
const largestKeptBytes = 4 * 1024 ** 2;
const blobStore = "blobs";

/** The registry found fault with a request. */
class PushRefused extends Error {}

async function call(options: RequestOptions, expectedStatus: number, body?: Blob): Promise<string> {
  const asked = request({ ...options, socketPath: distributionSocket });
  const answered = once(asked, "response") as Promise<[IncomingMessage]>;
  // A failure to send destroys the request, and so shows in `answered`.
  pipeline(body?.read() ?? [], asked).catch(() => undefined);
  const [response] = await answered;
  const { statusCode, headers } = response;
  const words = await text(response);
  if (statusCode === expectedStatus) return String(headers.location);
  const message = `${options.method} ${options.path} gave ${statusCode}: ${words}`;
  // Some faults of a manifest come with status 500.
  throw statusCode === 400 || words.includes('"MANIFEST_')
    ? new PushRefused(message, { cause: words.trim() })
    : new Error(message);
}

function put(path: string, blob: Blob, type = "application/octet-stream"): Promise<string> {
  const headers = { "content-type": type, "content-length": String(blob.size) };
  return call({ method: "PUT", path, headers }, 201, blob);
}

async function upload(blob: Blob): Promise<void> {
  await requireRoom(blob.size);
  const location = await call({ method: "POST", path: `/v2/${blobStore}/blobs/uploads/` }, 202);
  await put(`${location}&digest=${blob.digest}`, blob);
}

/** The registry's store is small, so a large blob goes with the last lab that uses it. */
export function releaseBlobs(lab: string): void {
  for (const [digest, { size, labs }] of uploads) {
    if (!labs.delete(lab) || labs.size > 0 || size <= largestKeptBytes) continue;
    uploads.delete(digest);
    removeBlob(digest);
  }
}

/** A blob is stored once, and mounted into each repository that needs it. */
async function pushBlob(lab: string, repository: string, blob: Blob, store = upload): Promise<void> {
  const shared = uploads.get(blob.digest) ?? { done: store(blob), size: blob.size, labs: new Set<string>() };
  uploads.set(blob.digest, shared);
  shared.labs.add(lab);
  await shared.done;
  await call({ method: "POST", path: `/v2/${repository}/blobs/uploads/?mount=${blob.digest}&from=${blobStore}` }, 201);
}

function descriptor(mediaType: string, { digest, size }: Blob): object {
  return { mediaType, digest, size };
}

/** Pushes by the registry API: the blobs, the manifest, then any index or manifest list. The last gets the tag. */
export async function pushImage(
  lab: string,
  repository: string,
  { tag, format, index: hasIndex }: ImageRequest,
  { platform, config, layers }: TestImage,
): Promise<string> {
  const types = mediaTypes[format];
  const manifest = jsonBlob({
    schemaVersion: 2,
    mediaType: types.manifest,
    config: descriptor(types.config, config),
    layers: layers.map(({ gzip }) => descriptor(types.layer, gzip)),
  });
  const index = jsonBlob({
    schemaVersion: 2,
    mediaType: types.index,
    manifests: [{ ...descriptor(types.manifest, manifest), platform }],
  });

  await Promise.all([config, ...layers.map(({ gzip }) => gzip)].map((blob) => pushBlob(lab, repository, blob)));
  await put(`/v2/${repository}/manifests/${hasIndex ? manifest.digest : tag}`, manifest, types.manifest);
  if (!hasIndex) return manifest.digest;
  await put(`/v2/${repository}/manifests/${tag}`, index, types.index);
  return index.digest;
}

function spooledBlob(spool: Spool, { digest, name, bytes }: SpooledBlob): Blob {
  return { digest, size: bytes, read: () => spool.read(name, 0, bytes) };
}

/** Gives the registry's words if it refuses a manifest, since the user wrote that and the rig is sound. */
export async function pushOwnImage(
  lab: string,
  repository: string,
  tag: string,
  { blobs, manifests }: OwnImage,
  spool: Spool,
): Promise<{ refusal?: string }> {
  for (const blob of blobs) {
    const adopt = ({ digest }: Blob): Promise<void> => adoptBlob(blobStore, digest, spool.pathOf(blob.name));
    await pushBlob(lab, repository, spooledBlob(spool, blob), adopt);
  }
  try {
    for (const manifest of manifests) {
      const name = manifest === manifests.at(-1) ? tag : manifest.digest;
      await put(`/v2/${repository}/manifests/${name}`, spooledBlob(spool, manifest), manifest.mediaType);
    }
    return {};
  } catch (error) {
    if (error instanceof PushRefused) return { refusal: String(error.cause) };
    throw error;
  }
}
