import { expect, test } from "vitest";
import { RigError } from "./errors.js";
import { explainShortage } from "./shortages.js";

test.each([
  ["socket hang up", true],
  ["read ECONNRESET", true],
  ["While waiting for the node to boot: write EPIPE", true],
  ["The rig could not clear a lab: read ECONNRESET", true],
  ["The release could not be downloaded: read ECONNRESET", false],
])("whether %j tells of a dead engine: %s", (message, isDead) => {
  expect(explainShortage(new RigError(message)).message.startsWith("The engine has stopped.")).toBe(isDead);
});
