import { checkWholeNumber } from "../checks.js";
import type { FaultKind } from "./kind.js";

/** Inverts one byte, counted from 0. The length stays right, so only a digest or TLS can tell. */
export const corrupt: FaultKind<{ atByte: number }> = {
  settings: ["atByte"],
  check: ({ atByte }) => checkWholeNumber("atByte", atByte, 0),
  describe: ({ atByte }) => `corrupt byte ${atByte}`,
  startsAfter: ({ atByte }) => atByte,
  async *onBody(_settings, rest) {
    let first = true;
    for await (const chunk of rest) {
      yield first ? Buffer.concat([Buffer.of(chunk.readUInt8(0) ^ 0xff), chunk.subarray(1)]) : chunk;
      first = false;
    }
  },
};
