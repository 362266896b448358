import { checkWholeNumber } from "../checks.js";
import { Cut, type FaultKind } from "./kind.js";

export const cut: FaultKind<{ afterBytes: number }> = {
  settings: ["afterBytes"],
  check: ({ afterBytes }) => checkWholeNumber("afterBytes", afterBytes, 0),
  describe: ({ afterBytes }) => `cut after ${afterBytes} bytes`,
  startsAfter: ({ afterBytes }) => afterBytes,
  onBody: () => Promise.reject(new Cut()),
};
