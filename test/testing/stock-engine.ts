import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pollFor } from "../../harness/deadline.js";
import { clientFor } from "../../harness/engine/client.js";
import { ensureImages } from "../../harness/engine/images/index.js";
import { exportImages } from "../../harness/engine/images/transfer.js";
import { hasProgram, programFolders } from "../../harness/engine/private/programs.js";

export const canStartEngines = process.getuid() === 0 && hasProgram("dockerd");

// It is PID 1 of new namespaces, so the rules, mounts and containers all end with it. It ends when its input does.
const supervisor = (size, prelude) => `
  set -e
  mount -t tmpfs tmpfs /run
  mkdir data
  mount -t tmpfs -o size=${size} tmpfs data
  ${prelude}
  dockerd --config-file daemon.json >log 2>&1 &
  read -r _`;

/** dockerd as it comes, with its firewall rules on, in a network namespace of its own and with its data on a tmpfs. */
export async function startStockEngine({ size, prelude = "", settings = {} }) {
  const folder = mkdtempSync(join(tmpdir(), "pullrig-test-"));
  const address = `unix://${folder}/docker.sock`;
  const oldKeyFile = /version (1\d|20)\./.test(execFileSync("dockerd", ["--version"], { encoding: "utf8" }));
  const config = {
    hosts: [address],
    "data-root": join(folder, "data"),
    "exec-opts": ["native.cgroupdriver=cgroupfs"],
    ...(oldKeyFile && { "deprecated-key-path": join(folder, "key.json") }),
    ...settings,
  };
  writeFileSync(join(folder, "daemon.json"), JSON.stringify(config));
  writeFileSync(join(folder, "log"), "");
  const namespaces = ["--net", "--mount", "--pid", "--mount-proc", "--fork", "--kill-child"];
  const env = { ...process.env, PATH: programFolders().join(":") };
  const child = spawn("unshare", [...namespaces, "sh", "-c", supervisor(size, prelude)], {
    cwd: folder,
    env,
    stdio: ["pipe", "inherit", "inherit"],
  });
  const ended = once(child, "exit");
  const docker = clientFor({ address });
  await pollFor(90, "the stock engine to answer", () => docker.ping().catch(() => false)).catch((error) => {
    child.stdin.end();
    throw new Error(`${error.message}\n${readFileSync(join(folder, "log"), "utf8").slice(-2000)}`);
  });

  return {
    docker,
    env: { DOCKER_HOST: address },
    /** Runs a script in the engine's network and mount namespaces, in the folder that holds `data`. */
    inside: (script) =>
      execFileSync("nsenter", [`--target=${child.pid}`, "--net", "--mount", "sh", "-c", `cd "$0"; ${script}`, folder], {
        env,
        encoding: "utf8",
      }),
    /** It has no network, so it cannot build them. */
    async takeImages(engine, specs) {
      const tags = (await ensureImages(engine, specs)).map(({ tag }) => tag);
      const saved = Readable.from(exportImages(engine, tags, new AbortController().signal), { objectMode: false });
      const answer = await text(await docker.loadImage(saved, { quiet: true }));
      if (answer.includes('"error"')) throw new Error(answer);
    },
    /** The kernel kills the engine and its containers with no warning. */
    async kill() {
      child.stdin.end();
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
