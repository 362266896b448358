import { checkWholeNumber } from "../checks.js";
import type { FaultKind } from "./kind.js";

const SLICE_MS = 50;

export const bandwidth: FaultKind<{ bytesPerSecond: number }> = {
  settings: ["bytesPerSecond"],
  check: ({ bytesPerSecond }) => checkWholeNumber("bytesPerSecond", bytesPerSecond, 1),
  describe: ({ bytesPerSecond }) => `limit to ${bytesPerSecond} bytes a second`,
  async *onBody({ bytesPerSecond }, rest, waits) {
    const sliceBytes = Math.ceil((bytesPerSecond * SLICE_MS) / 1000);
    let due = performance.now();
    for await (const chunk of rest) {
      for (let start = 0; start < chunk.length; start += sliceBytes) {
        const slice = chunk.subarray(start, start + sliceBytes);
        // A late timer is made up for, but a quiet spell earns no burst.
        due = Math.max(due, performance.now() - SLICE_MS) + (slice.length * 1000) / bytesPerSecond;
        const early = due - performance.now();
        if (early >= 1) await waits.sleep(early);
        yield slice;
      }
    }
  },
};
