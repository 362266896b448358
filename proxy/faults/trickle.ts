import { checkMilliseconds, checkWholeNumber } from "../checks.js";
import type { FaultKind } from "./kind.js";

export const trickle: FaultKind<{ bytes: number; everyMs: number; afterBytes?: number }> = {
  settings: ["bytes", "everyMs", "afterBytes"],
  check({ bytes, everyMs, afterBytes = 0 }) {
    checkWholeNumber("bytes", bytes, 1);
    checkMilliseconds("everyMs", everyMs);
    checkWholeNumber("afterBytes", afterBytes, 0);
  },
  describe: ({ bytes, everyMs, afterBytes }) =>
    `trickle ${bytes} ${bytes === 1 ? "byte" : "bytes"} every ${everyMs} ms${afterBytes ? ` after ${afterBytes} bytes` : ""}`,
  startsAfter: ({ afterBytes = 0 }) => afterBytes,
  async *onBody({ bytes, everyMs }, rest, waits) {
    let allowance = bytes;
    for await (let chunk of rest) {
      while (chunk.length > 0) {
        if (allowance === 0) {
          await waits.sleep(everyMs);
          allowance = bytes;
        }
        const drop = chunk.subarray(0, allowance);
        chunk = chunk.subarray(drop.length);
        allowance -= drop.length;
        yield drop;
      }
    }
  },
};
