// The worker thread of `pullrig run`. It starts before vitest has loaded in the command's thread, and loads the lab meanwhile.
import { parentPort, workerData, type MessagePort } from "node:worker_threads";
import { init, runBaseTests, setupEnvironment } from "vitest/worker";
import type { ThreadData } from "./pool.js";

const port = parentPort as MessagePort;
const { needsLab, isKept } = workerData as ThreadData;

async function loadLab(): Promise<void> {
  const [{ dockerode }] = await Promise.all([import("../engine/client.js"), import("../lab/cell-runner.js")]);
  dockerode();
}

// The worker loads them again, and then reports any error.
if (needsLab) loadLab().catch(() => undefined);

const runTests: Parameters<typeof init>[0]["runTests"] = async (state, traces) => {
  const run = (): Promise<void> => runBaseTests("run", state, traces);
  await (isKept ? (await import("./kept-thread.js")).runAndRest(run) : run());
  // vitest never asks again for the code of a module that its worker knows.
  state.evaluatedModules.clear();
};

/** vitest tears its worker down after each run, and expects a new one for the next. */
function serve(): void {
  init({
    post: (response) => port.postMessage(response),
    on: (listener) => port.on("message", listener),
    off: (listener) => port.off("message", listener),
    teardown() {
      port.removeAllListeners("message");
      serve();
    },
    runTests,
    collectTests: (state, traces) => runBaseTests("collect", state, traces),
    setup: setupEnvironment,
  });
}

serve();
