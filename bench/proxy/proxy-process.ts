import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pollFor, within } from "../../harness/support/deadline.js";
import { RigError } from "../../harness/support/errors.js";
import type { Contender } from "./contenders.js";

export interface ProxyProcess {
  port: number;
  /** User and system time so far, of all its threads. */
  cpuSeconds(): number;
  peakBytes(): number;
  stop(): Promise<void>;
}

const TICKS_PER_SECOND = 100;

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function listens(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

export async function launch(contender: Contender): Promise<ProxyProcess> {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), "pullrig-bench-"));
  chmodSync(folder, 0o755); // Squid gives up root.
  const [program, ...args] = contender.prepare(port, folder);
  const child = spawn(program, args, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  let complaints = "";
  child.stderr.on("data", (text) => (complaints = `${complaints}${text}`.slice(-1000)));
  const end = (): void => {
    child.kill();
    rmSync(folder, { recursive: true, force: true });
  };
  process.once("exit", end);

  const procFile = (name: string): string => {
    if (child.exitCode === null && child.signalCode === null) return readFileSync(`/proc/${child.pid}/${name}`, "utf8");
    throw new RigError(`${contender.name} ended with ${child.exitCode ?? child.signalCode}:\n${complaints}`);
  };
  await pollFor(10, `${contender.name} to listen`, async () => procFile("stat") && listens(port));
  return {
    port,
    cpuSeconds() {
      const [user, system] = procFile("stat").replace(/.*\) /, "").split(" ").slice(11, 13);
      return (Number(user) + Number(system)) / TICKS_PER_SECOND;
    },
    peakBytes: () => Number(/VmHWM:\s*(\d+)/.exec(procFile("status"))?.[1]) * 1024,
    async stop() {
      process.off("exit", end);
      end();
      await within(10, `${contender.name} to stop`, closed);
    },
  };
}
