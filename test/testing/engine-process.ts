import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pollFor } from "../../harness/support/deadline.js";
import { clientFor } from "../../harness/engine/client.js";
import { ensureImages } from "../../harness/engine/images/index.js";
import { exportImages } from "../../harness/engine/images/transfer.js";
import { programFolders } from "../../harness/engine/private/programs.js";

export const systemEnv = { ...process.env, PATH: programFolders().join(":") };

/**
 * Runs a script that starts an engine, and waits for that engine to answer at `address`. The script is PID 1 of new
 * namespaces, so its mounts and containers end with it. It must end when its input does.
 */
export async function startEngineProcess({ script, cwd, address, log, ownNetwork, seconds = 90 }) {
  writeFileSync(log, "");
  const namespaces = [...(ownNetwork ? ["--net"] : []), "--mount", "--pid", "--mount-proc", "--fork", "--kill-child"];
  const child = spawn("unshare", [...namespaces, "sh", "-ec", script], {
    cwd,
    env: systemEnv,
    stdio: ["pipe", "inherit", "inherit"],
  });
  const ended = once(child, "exit");
  async function stop() {
    child.stdin.end();
    await ended;
  }

  const docker = clientFor({ address });
  await pollFor(seconds, "the test's engine to answer", () => {
    if (child.exitCode !== null) throw new Error(`The test's engine ended with ${child.exitCode}.`);
    return docker.ping({ abortSignal: AbortSignal.timeout(10_000) }).catch(() => false);
  }).catch(async (error) => {
    await stop();
    throw new Error(`${error.message}\n${readFileSync(log, "utf8").slice(-2000)}`);
  });

  return {
    docker,
    env: { DOCKER_HOST: address },
    pid: child.pid,
    stop,
    /** With no network, it cannot build them. */
    async takeImages(engine, specs) {
      const tags = (await ensureImages(engine, specs)).map(({ tag }) => tag);
      const saved = Readable.from(exportImages(engine, tags, new AbortController().signal), { objectMode: false });
      const answer = await text(await docker.loadImage(saved, { quiet: true }));
      if (answer.includes('"error"')) throw new Error(answer);
    },
  };
}
