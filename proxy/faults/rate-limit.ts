import { checkWholeNumber } from "../checks.js";
import type { FaultKind } from "./kind.js";

export const rateLimit: FaultKind<{ retryAfterSeconds: number }> = {
  settings: ["retryAfterSeconds"],
  check: ({ retryAfterSeconds }) => checkWholeNumber("retryAfterSeconds", retryAfterSeconds, 0),
  describe: ({ retryAfterSeconds }) => `answer 429 with Retry-After ${retryAfterSeconds}`,
  onRequest: ({ retryAfterSeconds }) => ({
    status: 429,
    reason: `try again in ${retryAfterSeconds} s`,
    headers: { "Retry-After": String(retryAfterSeconds) },
  }),
};
