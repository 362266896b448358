// A detached process that runs the private engine for as long as anyone holds a lease on it.
// A lease is a connection to the keeper's socket, so it ends when its holder dies in any way.
// The keeper writes "ready" or "failed" to each holder. A holder that is done half-closes, and is then hung up on:
// at once if others remain, or else when the engine has stopped.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { within } from "../../support/deadline.js";
import { messageOf } from "../../support/errors.js";
import { clientFor } from "../client.js";
import { removeAllRuns } from "../sweep.js";
import { startDaemons } from "./daemon.js";
import { privatePaths } from "./paths.js";

const lockDescriptor = 3;
const firstLeaseMs = 10_000;
const stopSeconds = 30;

const paths = privatePaths();
const docker = clientFor({ address: `unix://${paths.dockerSocket}` });
const daemons = startDaemons(paths, lockDescriptor);
const daemonsGone = once(daemons, "exit");
const leases = new Set<Socket>();
let stopping = false;

function daemonsRun(): boolean {
  return daemons.exitCode === null && daemons.signalCode === null;
}

async function awaitStart(): Promise<"ready" | "failed"> {
  while (daemonsRun()) {
    if (await docker.ping().catch(() => false)) return "ready";
    await pause(15);
  }
  return "failed";
}

function log(error: unknown): void {
  console.error(`keeper: ${messageOf(error)}`);
}

async function stop(): Promise<void> {
  if (stopping) return;
  stopping = true;
  server.close();
  // A network is a bridge on the host, and would outlast the engine.
  const tidied = started.then(() => (daemonsRun() ? removeAllRuns({ docker }) : undefined));
  await within(stopSeconds, "the engine's containers and networks to be removed", tidied).catch(log);
  daemons.stdin?.destroy();
  await within(stopSeconds, "dockerd to stop", daemonsGone).catch(log);
  daemons.kill("SIGKILL");
  process.exit();
}

function grant(lease: Socket): void {
  leases.add(lease);
  const end = (): void => {
    if (!leases.delete(lease)) return;
    if (leases.size > 0) lease.destroy();
    else void stop();
  };
  lease.on("end", end).on("error", end).resume();
  void started.then(async (outcome) => {
    lease.write(outcome);
    // If the engine dies, make way for a new one even though its users live on.
    await daemonsGone;
    await stop();
  });
}

const started = awaitStart();
rmSync(paths.keeperSocket, { force: true });
const server = createServer({ allowHalfOpen: true }, grant).listen(paths.keeperSocket);
// Whoever started the keeper may die before connecting.
setTimeout(() => leases.size === 0 && void stop(), firstLeaseMs);
process.on("SIGTERM", () => void stop());
