// The files of a user's own image, from a folder, an archive or the engine. Each is hashed on its way to the spool.
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { join, posix, relative, resolve } from "node:path";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { chunksOf, pieceBytes, type Content } from "../support/content.js";
import { exportImages } from "../engine/images/transfer.js";
import { messageOf, RigError, UsageError } from "../support/errors.js";
import { localPath } from "../support/local-path.js";
import type { SpooledBlob } from "../services/protocol.js";
import { eachMember, headBytes, packingOf } from "../support/unpack.js";
import type { LabState } from "./lab-state.js";
import { sendToSpool } from "./spool.js";

export interface ImageFile extends SpooledBlob {
  /** Such as `gzip` or `tar`. */
  packing?: string;
}

export interface ImageFiles {
  /** What messages call the source. */
  label: string;
  /** Undefined if there is no such file. */
  get(name: string): Promise<ImageFile | undefined>;
}

const listings = ["index.json", "manifest.json"];
/** Loose, but nothing that could change the path of a request to the engine. */
const imageName = /^\w[\w.:@-]*(\/\w[\w.:@-]*)*$/;
const archiveName = /\.(tar|tgz|gz|xz)$/;
const mostLinksFollowed = 8;
const engineSeconds = 60;
const slowestExportBytesPerSecond = 1024 ** 2;

export const acceptedSources = "Give a local image's name, an archive from `docker save`, or an OCI layout.";

export async function spoolFile(state: LabState, content: Content): Promise<ImageFile> {
  const hash = createHash("sha256");
  let head = Buffer.alloc(0);
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunksOf(content)) {
      if (head.length < headBytes) head = Buffer.concat([head, chunk.subarray(0, headBytes)]);
      hash.update(chunk);
      yield chunk;
    }
  }
  const spooled = await sendToSpool(state, hashed());
  return { ...spooled, digest: `sha256:${hash.digest("hex")}`, packing: packingOf(head) };
}

/** The plain form of a path, which must stay inside the image's files. */
function inside(label: string, path: string, shownAs = path): string {
  const plain = posix.normalize(path);
  if (!/^(\/|\.\.(\/|$))/.test(plain)) return plain;
  throw new UsageError(
    `${label}: ${JSON.stringify(shownAs)} leads out of the image's files. Save the image again, or copy it with its links resolved.`,
  );
}

async function folderFiles(state: LabState, folder: string): Promise<ImageFiles> {
  const root = await realpath(folder);
  const sent = new Map<string, ImageFile>();
  async function get(name: string): Promise<ImageFile | undefined> {
    const named = join(root, inside(folder, name));
    if (!existsSync(named) || !(await stat(named)).isFile()) return undefined;
    const path = await realpath(named);
    inside(folder, relative(root, path), name);
    if (!sent.has(path)) sent.set(path, await spoolFile(state, createReadStream(path, { highWaterMark: pieceBytes })));
    return sent.get(path);
  }
  return { label: folder, get };
}

/** An archive lists its images last, so all of it is sent before any of it is understood. */
async function archiveFiles(state: LabState, label: string, archive: Readable): Promise<ImageFiles> {
  const files = new Map<string, ImageFile>();
  const links = new Map<string, string>();
  await eachMember(archive, label, { zipBytes: 0, checkSize() {} }, async ({ name, kind, target = "", stream }) => {
    if (!stream) throw new UsageError(`${label}: it is not a tar archive. ${acceptedSources}`);
    const path = inside(label, name);
    if (kind === "file") files.set(path, await spoolFile(state, stream));
    // `docker save` writes a layer that repeats as a link.
    if (kind !== "symlink" && kind !== "hardlink") return;
    const fromRoot = kind === "hardlink" || posix.isAbsolute(target);
    links.set(path, inside(label, fromRoot ? target : posix.join(posix.dirname(path), target), name));
  });
  // `tar cf image.tar image/` puts everything in a folder.
  const listed = [...files.keys()].filter((path) => listings.includes(posix.basename(path)));
  const [root = "."] = listed.map((path) => posix.dirname(path)).sort((a, b) => a.length - b.length);
  function get(name: string): Promise<ImageFile | undefined> {
    let path = posix.join(root, inside(label, name));
    for (let followed = 0; followed < mostLinksFollowed; followed++) path = links.get(path) ?? path;
    return Promise.resolve(files.get(path));
  }
  return { label, get };
}

/** Undefined if the engine has no such image. */
async function engineFiles(state: LabState, name: string): Promise<ImageFiles | undefined> {
  const { engine } = state.shared.placement;
  const inspected = engine.docker
    .getImage(name)
    .inspect()
    .catch((error: { statusCode?: number }) => {
      if (error.statusCode !== 404 && error.statusCode !== 400) throw error;
    });
  const image = await state.watchdog.wait(engineSeconds, `the engine to look for ${name}`, inspected);
  if (!image) return undefined;

  const abort = new AbortController();
  // By its ID, since a name with no tag would bring every tag.
  const chunks = exportImages(engine, [image.Id], abort.signal);
  // The engine may copy the whole image before it sends the first byte.
  let seconds = engineSeconds + Math.floor(image.Size / slowestExportBytesPerSecond);
  async function* watched(): AsyncGenerator<Buffer> {
    for (; ; seconds = engineSeconds) {
      const next = await state.watchdog.wait(seconds, `the engine to send more of ${name}`, chunks.next());
      if (next.done) return;
      yield next.value;
    }
  }
  return archiveFiles(state, name, Readable.from(watched(), { objectMode: false })).finally(() => abort.abort());
}

async function pathFiles(state: LabState, path: string): Promise<ImageFiles> {
  if ((await stat(localPath(path))).isDirectory()) return folderFiles(state, path);
  return archiveFiles(state, path, createReadStream(path, { highWaterMark: pieceBytes }));
}

/** A project often has a folder with its image's name, and that folder is no image. */
async function holdsImage(path: string): Promise<boolean> {
  if (!existsSync(path)) return false;
  if ((await stat(path)).isDirectory()) return listings.some((listing) => existsSync(join(path, listing)));
  return archiveName.test(path);
}

function pathOfUrl(url: string | URL): string {
  try {
    return fileURLToPath(url);
  } catch {
    throw new UsageError(`\`from\` cannot be a URL of anything but a local file. ${acceptedSources}`);
  }
}

export async function openImageFiles(state: LabState, from: string | URL): Promise<ImageFiles> {
  if (from instanceof URL || /^[a-z]+:\/\//i.test(from)) return pathFiles(state, pathOfUrl(from));
  if (!imageName.test(from) || (await holdsImage(from))) return pathFiles(state, resolve(from));
  const local = await engineFiles(state, from);
  if (local) return local;
  if (existsSync(from)) return pathFiles(state, resolve(from));
  const { description } = state.shared.placement.engine;
  throw new UsageError(
    `There is no image "${from}" on the engine (${description}), and no file ${resolve(from)}. ` +
      "Build or load the image on that engine, or give the path of its `docker save` archive.",
  );
}

/** A file that is missing or unreadable is the scenario's fault. */
export function blameUnreadable(error: unknown): never {
  if (error instanceof RigError || !(error as NodeJS.ErrnoException).syscall) throw error;
  throw new UsageError(
    `Could not read the image (${messageOf(error)}). Check the path in \`from\`, and its permissions.`,
  );
}
