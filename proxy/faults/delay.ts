import { checkMilliseconds } from "../checks.js";
import type { FaultKind } from "./kind.js";

export const delay: FaultKind<{ ms: number }> = {
  settings: ["ms"],
  check: ({ ms }) => checkMilliseconds("ms", ms),
  describe: ({ ms }) => `delay by ${ms} ms`,
  onRequest: ({ ms }, waits) => waits.sleep(ms),
};
