import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { EnvHttpProxyAgent, fetch, type Dispatcher } from "undici";
import { messageOf, RigError, UsageError } from "../../../errors.js";
import { cachePath } from "../../../paths.js";
import { maskCredentials, type OnProgress } from "../build-log.js";
import { proxyVariables, releasesSetting } from "../settings.js";
import { writeWhole } from "../write-whole.js";

const silenceSeconds = 60;
const checksumFileBytes = 4096;

function hostAgent(): Dispatcher {
  const { http_proxy: httpProxy = "", https_proxy: httpsProxy = "", no_proxy: noProxy = "" } = proxyVariables();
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

async function get(address: string, dispatcher: Dispatcher): Promise<AsyncIterable<Uint8Array>> {
  const url = new URL(address);
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  const headers = { "accept-encoding": "identity", ...(url.username && { authorization: `Basic ${login}` }) };
  url.username = url.password = "";
  const response = await fetch(url, { dispatcher, headers });
  if (response.status === 404) {
    throw new UsageError(
      `There is no ${url.href}. Check that this version was released for this architecture, and PULLRIG_RELEASES_URL.`,
    );
  }
  if (!response.ok || !response.body) throw new Error(`the answer was ${response.status} ${response.statusText}`);
  return response.body;
}

async function publishedChecksum(address: string, dispatcher: Dispatcher): Promise<string> {
  let text = "";
  for await (const chunk of await get(`${address}.sha256sum`, dispatcher)) {
    text += Buffer.from(chunk).toString();
    if (text.length > checksumFileBytes) break;
  }
  const checksum = /^\s*([0-9a-f]{64})\b/i.exec(text)?.[1];
  if (checksum) return checksum.toLowerCase();
  throw new UsageError(
    `${maskCredentials(address)}.sha256sum holds no SHA-256 checksum. Check PULLRIG_RELEASES_URL and the proxy.`,
  );
}

async function download(address: string, path: string, dispatcher: Dispatcher): Promise<void> {
  const published = await publishedChecksum(address, dispatcher);
  await mkdir(dirname(path), { recursive: true });
  await writeWhole(path, async (file) => {
    const hash = createHash("sha256");
    await pipeline(async function* () {
      for await (const chunk of await get(address, dispatcher)) {
        hash.update(chunk);
        yield chunk;
      }
    }, file);
    const actual = hash.digest("hex");
    if (actual === published) return;
    throw new UsageError(
      `${maskCredentials(address)} has the SHA-256 checksum ${actual}, but ${published} is published. ` +
        "It was not kept. Try again, or set PULLRIG_RELEASES_URL to another source.",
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

/** The path of an upstream release's tarball, which matches its published checksum. `version` has no "v". */
export async function fetchRelease(version: string, architecture: string, onProgress?: OnProgress): Promise<string> {
  const source = releasesSetting();
  const name = `containerd-${version}-linux-${architecture}.tar.gz`;
  const address = `${source}/v${version}/${name}`;
  // Two sources may serve different files under one name.
  const path = cachePath(
    "releases",
    createHash("sha256").update(maskCredentials(source)).digest("hex").slice(0, 12),
    name,
  );
  if (await isCached(path)) return path;

  onProgress?.(`containerd v${version}: downloading ${maskCredentials(address)}`);
  let dispatcher: Dispatcher | undefined;
  try {
    dispatcher = hostAgent();
    await download(address, path, dispatcher);
    return path;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const variable = `${new URL(address).protocol.slice(0, -1)}_proxy`;
    const route = proxyVariables()[variable] ? `${variable} is set.` : `No proxy is set in ${variable}.`;
    throw new RigError(
      maskCredentials(`Could not download ${address} (${messageOf((error as Error).cause ?? error)}). `) +
        `${route} Try again, set PULLRIG_RELEASES_URL to a mirror, or give a tarball on disk as LABEL=PATH.`,
    );
  } finally {
    await dispatcher?.destroy();
  }
}
