import { spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { packagePath } from "../support/paths.js";

const spin = `
  require("node:worker_threads").parentPort.postMessage("spinning");
  (async () => { for (;;) await Promise.reject(1).catch(() => {}); })();`;

/** In a process of its own, since a thread that never ends would hang this one. */
function statusOf(body) {
  const program = `
    import { once } from "node:events";
    import { setTimeout as pause } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    import { endThread, endThreadAtExit } from "${pathToFileURL(packagePath("dist/harness/vitest/end-thread.js"))}";
    const spinning = async () => {
      const thread = new Worker(${JSON.stringify(spin)}, { eval: true, execArgv: [] });
      await once(thread, "message");
      await pause(10);
      return thread;
    };
    ${body}`;
  const options = { timeout: 25_000, killSignal: "SIGKILL" };
  return spawnSync(process.execPath, ["--input-type=module", "--eval", program], options).status;
}

// A single request is lost about one time in six, so each test ends many threads.
test("a thread that rejects promises in a loop is ended", () => {
  expect(statusOf("for (let round = 0; round < 30; round++) await endThread(await spinning());")).toBe(0);
});

test("such a thread does not hold up process.exit", () => {
  const statuses = Array.from({ length: 20 }, () => statusOf("endThreadAtExit(await spinning()); process.exit(130);"));
  expect(statuses).toEqual(Array(20).fill(130));
});
