import { join, resolve } from "node:path";
import { UsageError } from "../../support/errors.js";

export interface PrivatePaths {
  /** Images and the like, which last from one start to the next. */
  data: string;
  /** Sockets and state, which matter only while the engine runs. */
  runtime: string;
  /** Where `pullrig setup` unpacks the engine if installing its packages would disturb the machine. */
  programs: string;
  lock: string;
  log: string;
  dockerSocket: string;
  keeperSocket: string;
}

// A Unix socket's path holds 107 bytes, and dockerd makes sockets well below this folder.
const longestFolderBytes = 60;

export function privatePaths(env: NodeJS.ProcessEnv = process.env): PrivatePaths {
  const chosen = env.PULLRIG_ENGINE_DIR && resolve(env.PULLRIG_ENGINE_DIR);
  if (chosen && Buffer.byteLength(chosen) > longestFolderBytes) {
    throw new UsageError(
      `PULLRIG_ENGINE_DIR (${chosen}) is too long to hold sockets. Choose a path of at most ${longestFolderBytes} bytes.`,
    );
  }
  const home = chosen || "/var/lib/pullrig";
  // No name here is one that Docker uses, so choosing /var or /var/lib harms nothing.
  const runtime = chosen ? join(chosen, "engine-run") : "/run/pullrig";
  return {
    data: join(home, chosen ? "engine-data" : "docker"),
    runtime,
    programs: join(home, "engine-programs"),
    lock: join(home, "engine.lock"),
    log: join(home, "engine.log"),
    dockerSocket: join(runtime, "docker.sock"),
    keeperSocket: join(runtime, "keeper.sock"),
  };
}
