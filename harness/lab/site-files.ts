import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { chunksOf, pieceBytes, type Content } from "../support/content.js";
import { messageOf, UsageError } from "../support/errors.js";
import { localPath } from "../support/local-path.js";
import type { SiteFile } from "../services/protocol.js";
import type { LabState } from "./lab-state.js";
import { sendToSpool } from "./spool.js";

/** A local folder, or contents by path. There, a `file:` URL stands for that file's content. */
export type SiteFiles = string | URL | Record<string, Content | URL>;

type SiteFileSource = [path: string, open: () => Content];

const longestNameBytes = 255;
const streamOf = (file: string): Content => createReadStream(file, { highWaterMark: pieceBytes });

/** Links are followed, as a web server would. */
async function sourcesUnder(folder: string, prefix = ""): Promise<SiteFileSource[]> {
  const sources: SiteFileSource[] = [];
  for (const name of await readdir(folder)) {
    const local = join(folder, name);
    const kind = await stat(local);
    if (kind.isDirectory()) sources.push(...(await sourcesUnder(local, `${prefix}${name}/`)));
    else if (kind.isFile()) sources.push([prefix + name, () => streamOf(local)]);
  }
  return sources;
}

async function sourcesOf(files: SiteFiles): Promise<SiteFileSource[]> {
  if (typeof files === "string" || files instanceof URL) {
    try {
      return await sourcesUnder(localPath(files));
    } catch (error) {
      throw new UsageError(
        `Could not read the site's folder: ${messageOf(error)}. Give a local folder, or contents by path.`,
      );
    }
  }
  if (typeof files !== "object" || files === null || Symbol.iterator in files || Symbol.asyncIterator in files) {
    throw new UsageError('"files" of lab.site() is a folder, or contents by path, such as { "/a.txt": "text" }.');
  }
  return Object.entries(files).map(([path, content]) => {
    // A stream that fails before its turn throws when that comes, and must not end the process now.
    if (content instanceof Readable) content.on("error", () => undefined);
    return [path.replace(/^\//, ""), () => (content instanceof URL ? streamOf(localPath(content)) : content)];
  });
}

function requireFitInFolder(paths: readonly string[]): void {
  const isBad = (name: string): boolean =>
    /^\.{0,2}$/.test(name) || name.includes("\0") || Buffer.byteLength(name) > longestNameBytes;
  const files = new Set<string>();
  // A folder's name sorts before the paths in it.
  for (const path of paths.toSorted()) {
    const names = path.split("/");
    if (names.some(isBad)) {
      throw new UsageError(`A site cannot have a file at "/${path}". Give a path such as /v1/app.tgz or /index.html.`);
    }
    const taken = names.map((_, last) => names.slice(0, last + 1).join("/")).find((start) => files.has(start));
    if (taken) throw new UsageError(`A site cannot have both "/${taken}" and "/${path}". Leave one out.`);
    files.add(path);
  }
}

function requireAptRepository(paths: readonly string[]): void {
  if (paths.some((path) => /^(Packages|Release|InRelease)(\/|$)/.test(path))) {
    throw new UsageError('The site already has an apt index. Leave out "apt", and it is served as it is.');
  }
  if (!paths.some((path) => path.endsWith(".deb"))) {
    throw new UsageError('The site has no .deb file to make an apt repository of. Add one, or leave out "apt".');
  }
}

async function* read([path, open]: SiteFileSource): AsyncGenerator<Uint8Array> {
  try {
    yield* chunksOf(open());
  } catch (error) {
    throw new UsageError(`Could not read the content for /${path} on the site: ${messageOf(error)}`);
  }
}

/** Streams the files to the registry's container, and gives their folder there. */
export async function sendSiteFiles(state: LabState, files: SiteFiles, apt: boolean): Promise<string> {
  const sources = await sourcesOf(files);
  const paths = sources.map(([path]) => path);
  requireFitInFolder(paths);
  if (apt) requireAptRepository(paths);
  const sent: SiteFile[] = [];
  for (const source of sources) sent.push({ path: source[0], ...(await sendToSpool(state, read(source))) });
  const { folder, problem } = await state.services.askRegistry(
    (registry) => registry.layOutSite(state.id, sent, apt),
    sent.reduce((sum, { bytes }) => sum + bytes, 0),
  );
  if (problem) throw new UsageError(problem);
  return folder;
}
