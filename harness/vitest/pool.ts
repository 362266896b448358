import { Worker } from "node:worker_threads";
import type { PoolRunnerInitializer, PoolWorker } from "vitest/node";
import { packagePath } from "../support/paths.js";
import { endThreadAtExit } from "./end-thread.js";

export interface ThreadData {
  needsLab: boolean;
  /** It serves one run after another. */
  isKept?: boolean;
}

/** Its environment and its flag are those that vitest gives a thread of its own. */
export function startThread(workerData: ThreadData): Worker {
  const thread = new Worker(packagePath("dist/harness/vitest/thread.js"), {
    workerData,
    env: { NODE_ENV: "test", ...process.env, TEST: "true", VITEST: "true", VITEST_MODE: "RUN" },
    execArgv: ["--experimental-import-meta-resolve"],
    stdout: true,
    stderr: true,
  });
  // What is written straight to these has passed no redactor.
  thread.stdout.resume();
  thread.stderr.resume();
  endThreadAtExit(thread);
  return thread;
}

/**
 * A vitest pool whose one worker is already running. vitest's own would start it only once vitest has loaded.
 * The thread outlives a run, and `onStopped` says that vitest has done with it.
 */
export function poolOf(thread: Worker, onStopped: () => void): PoolRunnerInitializer {
  const name = "pullrig";
  let death: Error | undefined;
  thread.on("error", (error: Error) => (death = error));
  thread.on("exit", () => (death ??= new Error("The thread has ended.")));
  const createPoolWorker = (): PoolWorker => {
    const listening: Parameters<PoolWorker["on"]>[] = [];
    return {
      name,
      on(event, listener) {
        listening.push([event, listener]);
        thread.on(event, listener);
      },
      off: (event, listener) => void thread.off(event, listener),
      send: (message) => thread.postMessage(message),
      deserialize: (data) => data,
      start: () => (death ? Promise.reject(death) : Promise.resolve()),
      async stop() {
        // vitest counts on its listeners to go with the thread.
        for (const [event, listener] of listening) thread.off(event, listener);
        onStopped();
      },
    };
  };
  return { name, createPoolWorker };
}
