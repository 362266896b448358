import { checkWholeNumber } from "../checks.js";
import type { FaultKind } from "./kind.js";

export const stall: FaultKind<{ afterBytes: number }> = {
  settings: ["afterBytes"],
  check: ({ afterBytes }) => checkWholeNumber("afterBytes", afterBytes, 0),
  describe: ({ afterBytes }) => `stall after ${afterBytes} bytes`,
  startsAfter: ({ afterBytes }) => afterBytes,
  onBody: (_settings, _rest, waits) => waits.untilClientLeaves(),
};
