import { expect, test } from "vitest";
import { step, timedOut } from "../report/testing/results.js";
import { describeStep } from "./describe-step.js";
import { checkOutcome } from "./expectations.js";

test.for([
  [timedOut, null, { via: "none" }, "success, with no network traffic", "dial-timeout, via direct"],
  [step({ route: "none" }), null, { via: "proxy" }, "success, via proxy", "success, with no network traffic"],
  [step({ route: "mixed" }), null, { via: "direct" }, "success, via direct", "success, via both proxy and direct"],
  [
    timedOut,
    "dial-timeout",
    { message: "quay.io" },
    'dial-timeout, with output that contains "quay.io"',
    "dial-timeout, via direct, with other output",
  ],
  [
    timedOut,
    "dial-timeout",
    { message: /quay/ },
    "dial-timeout, with output that matches /quay/",
    "dial-timeout, via direct, with other output",
  ],
])("an unmet expectation says both sides in words (%#)", ([outcome, failure, options, expected, happened]) => {
  expect(checkOutcome(outcome, failure, options)).toEqual({ met: false, expected, happened });
});

test("a step that made no connection says whether it looked a name up", () => {
  const lookup = { seenBy: "dns", from: "node", at: 0, host: "quay.io", request: "A", answer: "NXDOMAIN" };
  expect(describeStep(step({ route: "none" }))).toMatch(/\nRoute: no network traffic$/);
  expect(describeStep(step({ route: "none", traffic: [lookup] }))).toMatch(
    /\nRoute: no network traffic except DNS lookups\n.*quay\.io A → NXDOMAIN$/,
  );
});
