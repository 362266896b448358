import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { EnvHttpProxyAgent, fetch, type Dispatcher } from "undici";
import { messageOf, RigError, UsageError } from "../../support/errors.js";
import { cachePath } from "../../support/paths.js";
import { maskCredentials, type OnProgress } from "./build-log.js";
import { hostProxyVariables, releasesSetting, type ReleasesVariable } from "./settings.js";
import { writeWhole } from "../../support/write-whole.js";

const silenceSeconds = 60;
const checksumFileBytes = 4096;

/** One file of an upstream release. */
export interface ReleaseFile {
  /** For people, such as "containerd v1.7.24". */
  release: string;
  /** The setting that says where the releases are. */
  variable: ReleasesVariable;
  /** Its path below that address. */
  path: string;
  /** Its path among the cached files of that source. */
  cachedAs: string;
  /** What the name of its checksum's file has more. */
  checksumSuffix: string;
  /** How else the user can supply it. */
  otherWay: string;
}

function hostAgent(): Dispatcher {
  const { http_proxy: httpProxy = "", https_proxy: httpsProxy = "", no_proxy: noProxy = "" } = hostProxyVariables();
  return new EnvHttpProxyAgent({
    httpProxy,
    httpsProxy,
    noProxy,
    // Many proxies allow CONNECT only to port 443.
    proxyTunnel: false,
    headersTimeout: silenceSeconds * 1000,
    bodyTimeout: silenceSeconds * 1000,
  });
}

async function get(address: string, variable: string, dispatcher: Dispatcher): Promise<AsyncIterable<Uint8Array>> {
  const url = new URL(address);
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  const headers = { "accept-encoding": "identity", ...(url.username && { authorization: `Basic ${login}` }) };
  url.username = url.password = "";
  const response = await fetch(url, { dispatcher, headers });
  if (response.status === 404) {
    throw new UsageError(
      `There is no ${url.href}. Check that this version was released for this architecture, and ${variable}.`,
    );
  }
  if (!response.ok || !response.body) throw new Error(`the answer was ${response.status} ${response.statusText}`);
  return response.body;
}

async function publishedChecksum(address: string, variable: string, dispatcher: Dispatcher): Promise<string> {
  let text = "";
  for await (const chunk of await get(address, variable, dispatcher)) {
    text += Buffer.from(chunk).toString();
    if (text.length > checksumFileBytes) break;
  }
  const checksum = /^\s*([0-9a-f]{64})\b/i.exec(text)?.[1];
  if (checksum) return checksum.toLowerCase();
  throw new UsageError(`${maskCredentials(address)} holds no SHA-256 checksum. Check ${variable} and the proxy.`);
}

async function download(
  address: string,
  { variable, checksumSuffix }: ReleaseFile,
  path: string,
  dispatcher: Dispatcher,
): Promise<void> {
  const published = await publishedChecksum(address + checksumSuffix, variable, dispatcher);
  await mkdir(dirname(path), { recursive: true });
  await writeWhole(path, async (file) => {
    const hash = createHash("sha256");
    await pipeline(async function* () {
      for await (const chunk of await get(address, variable, dispatcher)) {
        hash.update(chunk);
        yield chunk;
      }
    }, file);
    const actual = hash.digest("hex");
    if (actual === published) return;
    throw new UsageError(
      `${maskCredentials(address)} has the SHA-256 checksum ${actual}, but ${published} is published. ` +
        `It was not kept. Try again, or set ${variable} to another source.`,
    );
  });
  await writeFile(`${path}.sha256`, published);
}

async function isCached(path: string): Promise<boolean> {
  try {
    const hash = createHash("sha256");
    await pipeline(createReadStream(path), hash);
    return hash.digest("hex") === (await readFile(`${path}.sha256`, "utf8"));
  } catch {
    return false;
  }
}

function pathInCache({ variable, cachedAs }: ReleaseFile): string {
  // Two sources may serve different files under one name.
  const source = createHash("sha256")
    .update(maskCredentials(releasesSetting(variable)))
    .digest("hex");
  return cachePath("releases", source.slice(0, 12), cachedAs);
}

/** The file's path in the cache, if it is there and whole. */
export async function cachedReleaseFile(file: ReleaseFile): Promise<string | undefined> {
  const path = pathInCache(file);
  return (await isCached(path)) ? path : undefined;
}

/** The file's path in the cache. It matches its published checksum. */
export async function fetchReleaseFile(file: ReleaseFile, onProgress?: OnProgress): Promise<string> {
  const address = `${releasesSetting(file.variable)}/${file.path}`;
  const path = pathInCache(file);
  if (await isCached(path)) return path;

  onProgress?.(`${file.release}: downloading ${maskCredentials(address)}`);
  let dispatcher: Dispatcher | undefined;
  try {
    dispatcher = hostAgent();
    await download(address, file, path, dispatcher);
    return path;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const proxyVariable = `${new URL(address).protocol.slice(0, -1)}_proxy`;
    const route = hostProxyVariables()[proxyVariable]
      ? `${proxyVariable} is set.`
      : `No proxy is set in ${proxyVariable}.`;
    throw new RigError(
      maskCredentials(`Could not download ${address} (${messageOf((error as Error).cause ?? error)}). `) +
        `${route} Try again, set ${file.variable} to a mirror, or ${file.otherWay}.`,
    );
  } finally {
    await dispatcher?.destroy();
  }
}
