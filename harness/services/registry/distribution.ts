import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { rm, statfs, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";

/** Where the real Distribution registry listens. Only this container can reach it. */
export const distributionSocket = "/run/distribution.sock";
const storage = "/var/lib/docker-registry";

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

/** At once, so that it cannot cross a new upload of the same blob. */
export function removeBlob(digest: string): void {
  const hex = digest.slice("sha256:".length);
  rmSync(`${storage}/docker/registry/v2/blobs/sha256/${hex.slice(0, 2)}/${hex}`, { recursive: true, force: true });
}

export async function removeRepositories(prefix: string): Promise<void> {
  await rm(`${storage}/docker/registry/v2/repositories/${prefix}`, { recursive: true, force: true });
}
