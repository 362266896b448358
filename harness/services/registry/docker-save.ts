import { gzipSync } from "node:zlib";
import { tarOf } from "./tar.js";
import { jsonBlob, type Blob, type TestImage } from "./test-image.js";

const hexOf = ({ digest }: Blob): string => digest.slice("sha256:".length);

/** The image in the layout that `docker save | gzip` writes. */
export async function dockerSaveArchive(reference: string, { config, layers }: TestImage): Promise<Buffer> {
  const configFile = { name: `${hexOf(config)}.json`, content: config.content };
  const layerFiles = layers.map(({ tar }) => ({ name: `${hexOf(tar)}/layer.tar`, content: tar.content }));
  const manifest = [{ Config: configFile.name, RepoTags: [reference], Layers: layerFiles.map(({ name }) => name) }];
  const manifestFile = { name: "manifest.json", content: jsonBlob(manifest).content };
  return gzipSync(await tarOf([configFile, ...layerFiles, manifestFile]), { level: 1 });
}
