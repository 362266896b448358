import { spawn } from "node:child_process";
import { rm, writeFile } from "node:fs/promises";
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

export async function removeRepositories(prefix: string): Promise<void> {
  await rm(`${storage}/docker/registry/v2/repositories/${prefix}`, { recursive: true, force: true });
}
