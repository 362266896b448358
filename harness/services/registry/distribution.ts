import { spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { appendFile, link, mkdir, statfs, symlink, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { createInterface } from "node:readline";

/** Where the real Distribution registry listens. Only this container can reach it. */
export const distributionSocket = "/run/distribution.sock";
const storage = "/var/lib/docker-registry";
const repositories = `${storage}/docker/registry/v2/repositories`;
/** On the engine's disk, as the spool is. The storage is memory. */
const adoptedBlobs = "/var/spool/pullrig/blobs";

const config = {
  version: "0.1",
  log: { level: "info", accesslog: { disabled: true } },
  storage: { filesystem: { rootdirectory: storage }, maintenance: { uploadpurging: { enabled: false } } },
  http: { net: "unix", addr: distributionSocket, relativeurls: true, secret: "one-instance-needs-no-secret" },
};

/** Resolves when the registry listens. If it ever ends, so does this container, and the harness reports why. */
export async function startDistribution(): Promise<void> {
  await writeFile("/run/distribution.yml", JSON.stringify(config));
  const registry = spawn("docker-registry", ["serve", "/run/distribution.yml"], {
    stdio: ["ignore", "ignore", "pipe"],
    // Its heap is small, and at Go's default is collected every few requests.
    env: { ...process.env, GOGC: "400" },
  });
  let lastLine = "";
  registry.on("close", (code, signal) => {
    console.error(`docker-registry ended with ${signal ?? `status ${code}`}. Its last line: ${lastLine}`);
    process.exit(1);
  });
  await new Promise<void>((resolve) => {
    createInterface({ input: registry.stderr }).on("line", (line) => {
      lastLine = line;
      if (line.includes("listening on")) resolve();
    });
  });
}

export async function requireRoom(bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(storage);
  if (bytes <= bavail * bsize) return;
  const [needed, free] = [bytes, bavail * bsize].map((size) => Math.round(size / 1e6));
  throw new Error(
    `A layer of ${needed} MB does not fit in the lab's registry, which may use half of the engine's memory and has ` +
      `${free} MB left. Publish less, lower --concurrency, or give the engine more memory.`,
  );
}

const hexOf = (digest: string): string => digest.slice("sha256:".length);
const blobFolder = (hex: string): string => `${storage}/docker/registry/v2/blobs/sha256/${hex.slice(0, 2)}/${hex}`;

/** Makes a spooled file a blob of the repository. An upload would copy it into memory, and this takes no time or room. */
export async function adoptBlob(repository: string, digest: string, path: string): Promise<void> {
  const hex = hexOf(digest);
  const membership = `${repositories}/${repository}/_layers/sha256/${hex}`;
  for (const folder of [adoptedBlobs, blobFolder(hex), membership]) await mkdir(folder, { recursive: true });
  // Nothing was spooled for an empty blob.
  await appendFile(path, "");
  await link(path, `${adoptedBlobs}/${hex}`);
  await symlink(`${adoptedBlobs}/${hex}`, `${blobFolder(hex)}/data`).catch((error: NodeJS.ErrnoException) => {
    // The registry holds the same bytes as a manifest.
    if (error.code !== "EEXIST") throw error;
  });
  await writeFile(`${membership}/link`, digest);
}

/** At once, so that it cannot cross a new upload of the same blob. */
export function removeBlob(digest: string): void {
  const hex = hexOf(digest);
  for (const path of [blobFolder(hex), `${adoptedBlobs}/${hex}`]) rmSync(path, { recursive: true, force: true });
}

/** Copies a repository in one step, unless the new name is in use. It holds only links to blobs, and so is small. */
export function copyRepository(from: string, to: string): boolean {
  const [draft, target] = [`${storage}/draft`, `${repositories}/${to}`];
  if (existsSync(target)) return false;
  cpSync(`${repositories}/${from}`, draft, { recursive: true });
  mkdirSync(dirname(target), { recursive: true });
  renameSync(draft, target);
  return true;
}

/** The storage is memory, so a trip to another thread for each of its many folders would cost more than the removal. */
export function removeRepositories(prefix: string): void {
  rmSync(`${repositories}/${prefix}`, { recursive: true, force: true });
}
