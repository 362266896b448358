import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { tarOf } from "../../support/tar-of.js";
import { jsonBlob, quickGzip, type Blob, type TestImage } from "./test-image.js";

const hexOf = ({ digest }: Blob): string => digest.slice("sha256:".length);

/** Writes the image in the layout of `docker save | gzip`, and gives the file's size. */
export async function saveArchive(
  reference: string,
  { config, layers }: TestImage,
  path: string,
  signal: AbortSignal,
): Promise<number> {
  const configFile = { name: `${hexOf(config)}.json`, blob: config };
  const layerFiles = layers.map(({ tar }) => ({ name: `${hexOf(tar)}/layer.tar`, blob: tar }));
  const manifest = [{ Config: configFile.name, RepoTags: [reference], Layers: layerFiles.map(({ name }) => name) }];
  const files = [configFile, ...layerFiles, { name: "manifest.json", blob: jsonBlob(manifest) }];
  const entries = files.map(({ name, blob }) => ({ name, size: blob.size, content: blob.read() }));
  const archive = createWriteStream(path);
  await pipeline(tarOf(entries), quickGzip(), archive, { signal });
  return archive.bytesWritten;
}
