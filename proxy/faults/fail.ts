import { checkWholeNumber } from "../checks.js";
import { checkRefusalMode, refusalBy, type RefusalMode } from "../refusal-modes.js";
import type { FaultKind } from "./kind.js";

const DEFAULT_REFUSAL = "502";

/** Refuses the first requests, then lets the rest pass. */
export const fail: FaultKind<{ times: number; refusal?: RefusalMode }> = {
  settings: ["refusal"],
  check({ times, refusal }) {
    checkWholeNumber("times", times, 1);
    checkRefusalMode(refusal);
  },
  describe: ({ refusal = DEFAULT_REFUSAL }) => `fail with ${refusal}`,
  onRequest: ({ refusal = DEFAULT_REFUSAL }) => refusalBy(refusal, "the proxy failed this request"),
};
