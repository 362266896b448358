import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import type { ImageRequest } from "../protocol.js";
import { runProgram } from "../run-program.js";
import { tarOf, type TarEntry } from "./tar.js";

export interface Blob {
  content: Buffer;
  digest: string;
}

export interface Layer {
  tar: Blob;
  gzip: Blob;
}

export interface Platform {
  architecture: string;
  baseLayer: Layer;
}

export interface TestImage {
  architecture: string;
  config: Blob;
  layers: Layer[];
}

function blobOf(content: Buffer): Blob {
  return { content, digest: `sha256:${createHash("sha256").update(content).digest("hex")}` };
}

export function jsonBlob(value: unknown): Blob {
  return blobOf(Buffer.from(JSON.stringify(value)));
}

async function layerOf(entries: TarEntry[]): Promise<Layer> {
  const tar = await tarOf(entries);
  return { tar: blobOf(tar), gzip: blobOf(gzipSync(tar, { level: 1 })) };
}

/** Debian's static BusyBox, which makes every test image runnable on this engine's architecture. */
export async function buildBaseLayer(): Promise<Layer> {
  const [busybox, list] = await Promise.all([readFile("/bin/busybox"), runProgram("/bin/busybox", ["--list"])]);
  const applets = list.split("\n").filter((applet) => /^\w+$/.test(applet) && applet !== "busybox");
  return layerOf([
    ...["bin", "etc", "tmp"].map((name): TarEntry => ({ name, type: "directory" })),
    { name: "bin/busybox", content: busybox },
    ...applets.map((applet): TarEntry => ({ name: `bin/${applet}`, type: "symlink", linkname: "busybox" })),
  ]);
}

/** The base layer, and one that holds the image's own name, so that no two images share a digest. */
export async function buildImage(request: ImageRequest, { architecture, baseLayer }: Platform): Promise<TestImage> {
  const { host, repository, tag, files } = request;
  const ownLayer = await layerOf([
    { name: "etc/image-name", mode: 0o644, content: Buffer.from(`${host}/${repository}:${tag}\n`) },
    ...Object.entries(files).map(([path, base64]) => ({
      name: path.replace(/^\/+/, ""),
      content: Buffer.from(base64, "base64"),
    })),
  ]);
  const layers = [baseLayer, ownLayer];
  const config = jsonBlob({
    architecture,
    os: "linux",
    // It stays up, so that any image can serve as a pod's sandbox.
    config: { Env: ["PATH=/usr/local/bin:/usr/bin:/bin"], Cmd: ["/bin/sleep", "infinity"] },
    rootfs: { type: "layers", diff_ids: layers.map(({ tar }) => tar.digest) },
  });
  return { architecture, config, layers };
}
