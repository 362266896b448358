import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip, type Gzip } from "node:zlib";
import { chunksOf, pieceBytes } from "../../support/content.js";
import { tarOf, type TarEntry } from "../../support/tar-of.js";
import type { ImagePlatform, ImageRequest } from "../protocol.js";
import { runProgram } from "../run-program.js";
import { Spool } from "./spool.js";

export interface Blob {
  digest: string;
  size: number;
  read(): AsyncIterable<Uint8Array>;
}

export interface Layer {
  tar: Blob;
  gzip: Blob;
}

/** The engine's architecture, and the layer of programs that run on it. */
export interface Native {
  architecture: string;
  baseLayer: Layer;
}

export interface TestImage {
  platform: ImagePlatform;
  config: Blob;
  layers: Layer[];
}

export function jsonBlob(value: unknown): Blob {
  const content = Buffer.from(JSON.stringify(value));
  const digest = `sha256:${createHash("sha256").update(content).digest("hex")}`;
  return { digest, size: content.length, read: () => chunksOf(content) };
}

export function quickGzip(): Gzip {
  return createGzip({ level: 1, chunkSize: pieceBytes });
}

/** A stage of a pipeline that fills in the blob's size and digest from what passes. */
function measuring(blob: Blob): (chunks: AsyncIterable<Buffer>) => AsyncGenerator<Buffer> {
  return async function* (chunks) {
    const hash = createHash("sha256");
    for await (const chunk of chunks) {
      hash.update(chunk);
      blob.size += chunk.length;
      yield chunk;
    }
    blob.digest = `sha256:${hash.digest("hex")}`;
  };
}

async function layerOf(entries: TarEntry[], spool: Spool, signal?: AbortSignal): Promise<Layer> {
  const path = spool.pathOf();
  async function* packed(): AsyncGenerator<Buffer> {
    yield* createReadStream(path, { highWaterMark: pieceBytes });
  }
  async function* unpacked(): AsyncGenerator<Buffer> {
    yield* Readable.from(packed()).compose(createGunzip({ chunkSize: pieceBytes }));
  }
  const tar = { digest: "", size: 0, read: unpacked };
  const gzip = { digest: "", size: 0, read: packed };
  await pipeline(tarOf(entries), measuring(tar), quickGzip(), measuring(gzip), createWriteStream(path), { signal });
  return { tar, gzip };
}

/** Where an ELF file names the processor that it is for, in two bytes. */
const elfMachineOffset = 18;
/** The 32-bit architecture whose programs each of these also runs. */
const alsoRuns: Record<string, string> = { amd64: "386", arm64: "arm" };
let foreignBaseLayer: Promise<Layer> | undefined;

/** Debian's static BusyBox, which makes a test image runnable on this engine's architecture, unless it is `foreign`. */
export async function buildBaseLayer({ foreign = false } = {}): Promise<Layer> {
  const [busybox, list] = await Promise.all([readFile("/bin/busybox"), runProgram("/bin/busybox", ["--list"])]);
  // It names no processor at all, since an emulator on the engine's machine would try to run one that it knows.
  if (foreign) busybox.writeUInt16LE(0, elfMachineOffset);
  const applets = list.split("\n").filter((applet) => /^\w+$/.test(applet) && applet !== "busybox");
  return layerOf(
    [
      ...["bin", "etc", "tmp"].map((name): TarEntry => ({ name, type: "directory" })),
      { name: "bin/busybox", content: busybox },
      ...applets.map((applet): TarEntry => ({ name: `bin/${applet}`, type: "symlink", linkname: "busybox" })),
    ],
    new Spool("base"),
  );
}

async function baseLayerFor({ os, architecture }: ImagePlatform, native: Native): Promise<Layer> {
  const runs = os === "linux" && [native.architecture, alsoRuns[native.architecture]].includes(architecture);
  return runs ? native.baseLayer : (foreignBaseLayer ??= buildBaseLayer({ foreign: true }));
}

/** The base layer, and one that holds the image's own name, so that no two images share a digest. */
export async function buildImage(
  { host, repository, tag, files, contents, platform: wanted }: ImageRequest,
  native: Native,
  spool: Spool,
  signal?: AbortSignal,
): Promise<TestImage> {
  const entries: TarEntry[] = [
    { name: "etc/image-name", mode: 0o644, content: Buffer.from(`${host}/${repository}:${tag}\n`) },
  ];
  let start = 0;
  for (const { path, bytes } of files) {
    entries.push({ name: path.replace(/^\/+/, ""), size: bytes, content: spool.read(contents.name, start, bytes) });
    start += bytes;
  }
  const ownLayer = await layerOf(entries, spool, signal);
  const platform = wanted ?? { architecture: native.architecture, os: "linux" };
  const layers = [await baseLayerFor(platform, native), ownLayer];
  const config = jsonBlob({
    ...platform,
    // It stays up, so that any image can serve as a pod's sandbox.
    config: { Env: ["PATH=/usr/local/bin:/usr/bin:/bin"], Cmd: ["/bin/sleep", "infinity"] },
    rootfs: { type: "layers", diff_ids: layers.map(({ tar }) => tar.digest) },
  });
  return { platform, config, layers };
}
