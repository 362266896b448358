import { Pool, type Dispatcher } from "undici";
import type { ImageRequest } from "../protocol.js";
import { distributionSocket } from "./distribution.js";
import { jsonBlob, type Blob, type TestImage } from "./test-image.js";

const mediaTypes = {
  oci: {
    index: "application/vnd.oci.image.index.v1+json",
    manifest: "application/vnd.oci.image.manifest.v1+json",
    config: "application/vnd.oci.image.config.v1+json",
    layer: "application/vnd.oci.image.layer.v1.tar+gzip",
  },
  docker: {
    index: "application/vnd.docker.distribution.manifest.list.v2+json",
    manifest: "application/vnd.docker.distribution.manifest.v2+json",
    config: "application/vnd.docker.container.image.v1+json",
    layer: "application/vnd.docker.image.rootfs.diff.tar.gzip",
  },
};

const registry = new Pool("http://localhost", { socketPath: distributionSocket });
const uploads = new Map<string, Promise<void>>();
const blobStore = "blobs";

async function call(options: Dispatcher.RequestOptions, expectedStatus: number): Promise<string> {
  const { statusCode, headers, body } = await registry.request(options);
  const text = await body.text();
  if (statusCode !== expectedStatus) throw new Error(`${options.method} ${options.path} gave ${statusCode}: ${text}`);
  return String(headers.location);
}

async function upload({ content, digest }: Blob): Promise<void> {
  const location = await call({ method: "POST", path: `/v2/${blobStore}/blobs/uploads/` }, 202);
  await call({ method: "PUT", path: `${location}&digest=${digest}`, body: content }, 201);
}

/** A blob is uploaded once in a run, and mounted into each repository that needs it. */
async function pushBlob(repository: string, blob: Blob): Promise<void> {
  if (!uploads.has(blob.digest)) uploads.set(blob.digest, upload(blob));
  await uploads.get(blob.digest);
  await call({ method: "POST", path: `/v2/${repository}/blobs/uploads/?mount=${blob.digest}&from=${blobStore}` }, 201);
}

function descriptor(mediaType: string, { content, digest }: Blob): object {
  return { mediaType, digest, size: content.length };
}

/** Pushes by the registry API: the blobs, the manifest by digest, then the index or manifest list by tag. */
export async function pushImage(
  repository: string,
  { tag, format }: ImageRequest,
  { architecture, config, layers }: TestImage,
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
    manifests: [{ ...descriptor(types.manifest, manifest), platform: { architecture, os: "linux" } }],
  });
  const pushManifest = (name: string, type: string, { content: body }: Blob): Promise<string> =>
    call({ method: "PUT", path: `/v2/${repository}/manifests/${name}`, headers: { "content-type": type }, body }, 201);

  await Promise.all([config, ...layers.map(({ gzip }) => gzip)].map((blob) => pushBlob(repository, blob)));
  await pushManifest(manifest.digest, types.manifest, manifest);
  await pushManifest(tag, types.index, index);
  return index.digest;
}
