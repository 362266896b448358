// Node loses a request to end a thread if it comes while that thread is rejecting a promise.
// A scenario that catches errors in a loop does little else, so one request is not enough.
import type { Worker } from "node:worker_threads";

const askEveryMs = 5;
const asksAtExit = 20;

/** Ends the thread wherever it is. */
export async function endThread(thread: Worker): Promise<void> {
  // Each request adds a listener.
  thread.setMaxListeners(0);
  const asking = setInterval(() => void thread.terminate(), askEveryMs);
  await thread.terminate();
  clearInterval(asking);
}

/** `process.exit` asks once and then waits for ever. No event can say by then that the thread has ended. */
export function endThreadAtExit(thread: Worker): void {
  const askAgainAndAgain = (): void => {
    for (let asks = 0; asks < asksAtExit; asks++) {
      void thread.terminate();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, askEveryMs);
    }
  };
  process.on("exit", askAgainAndAgain);
  thread.on("exit", () => process.off("exit", askAgainAndAgain));
}
