import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, statfsSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { delimiter, dirname } from "node:path";
import { pollFor, within } from "../../support/deadline.js";
import { RigError } from "../../support/errors.js";
import { lastLines } from "../../evidence/excerpt.js";
import { packagePath } from "../../support/paths.js";
import type { PrivatePaths } from "./paths.js";
import { programFolders, requirePrivateEngine } from "./programs.js";

const patienceSeconds = 90;

function startFailure({ log, data }: PrivatePaths): RigError {
  const tail = lastLines(readFileSync(log, "utf8"), 6).replaceAll("\n", "\n  ");
  // On a full disk, the log is empty.
  const full = [dirname(log), data].find((folder) => existsSync(folder) && statfsSync(folder).bfree === 0);
  if (full) {
    return new RigError(
      `The private engine did not start, as the disk of ${full} is full. Free some space, or move it with PULLRIG_ENGINE_DIR.`,
    );
  }
  return new RigError(
    `The private engine did not start. Its log, ${log}, ends:\n  ${tail}\n` +
      "If something was not permitted: in a container, the engine needs CAP_SYS_ADMIN and CAP_NET_ADMIN. " +
      "Otherwise try another folder in PULLRIG_ENGINE_DIR, or set DOCKER_HOST to another Docker engine.",
  );
}

/** Does nothing while another engine holds the lock, whether it is starting, running or stopping. */
function startKeeperIfNone(paths: PrivatePaths): ChildProcess | undefined {
  for (const folder of [paths.runtime, dirname(paths.lock)]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Options meant for this process, such as a debugger's port, are not for the keeper.
  const env = {
    ...process.env,
    PATH: programFolders().join(delimiter),
    NODE_OPTIONS: undefined,
    NOTIFY_SOCKET: undefined,
  };
  // The lock belongs to the open file, so it lasts until every process that inherits it has ended.
  const lock = openSync(paths.lock, "a");
  try {
    if (spawnSync("flock", ["--nonblock", "3"], { env, stdio: ["ignore", "ignore", "ignore", lock] }).status !== 0)
      return undefined;
    const log = openSync(paths.log, "w");
    const keeper = spawn(process.execPath, [packagePath("dist/harness/engine/private/keeper.js")], {
      env,
      detached: true,
      stdio: ["ignore", log, log, lock],
    });
    closeSync(log);
    keeper.unref();
    return keeper;
  } finally {
    closeSync(lock);
  }
}

/** The keeper's answer, or undefined if there is no keeper or it is on its way out. */
function answerOn(lease: Socket): Promise<string | undefined> {
  return new Promise((resolve) => {
    lease.on("data", (answer) => resolve(answer.toString()));
    lease.on("error", () => resolve(undefined)).on("close", () => resolve(undefined));
  });
}

async function obtainLease(paths: PrivatePaths): Promise<Socket> {
  let keeper: ChildProcess | undefined;
  return pollFor(patienceSeconds, `the private engine's lock, ${paths.lock}`, async () => {
    const lease = connect(paths.keeperSocket);
    const answer = await within(patienceSeconds, "the private engine", answerOn(lease)).catch(() => "failed");
    if (answer === "ready") return lease;
    lease.destroy();
    if (answer === "failed" || keeper?.exitCode) throw startFailure(paths);
    keeper = startKeeperIfNone(paths) ?? keeper;
    return undefined;
  });
}

/** Keeps the private engine running, starting it if need be, until the returned function is called or this thread ends. */
export async function leasePrivateEngine(paths: PrivatePaths): Promise<() => Promise<void>> {
  requirePrivateEngine();
  const lease = (await obtainLease(paths)).unref();
  const hungUp = new Promise<void>((resolve) => lease.once("close", () => resolve()));
  return async () => {
    lease.end();
    await within(patienceSeconds, "the private engine to stop", hungUp);
  };
}
