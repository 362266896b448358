import { checkMilliseconds } from "../checks.js";
import type { FaultKind } from "./kind.js";

/** The origin has answered, and the client hears nothing, as behind a virus scanner. */
export const holdHeaders: FaultKind<{ ms: number }> = {
  settings: ["ms"],
  check: ({ ms }) => checkMilliseconds("ms", ms),
  describe: ({ ms }) => `hold the headers for ${ms} ms`,
  onHeaders: ({ ms }, waits) => waits.sleep(ms),
};
