import { expect, test } from "vitest";
import { step, timedOut } from "../report/testing/results.js";
import { UnreadFailures } from "./unread-failures.js";

test("a failure must be read, or be tried again", async () => {
  const failures = new UnreadFailures();
  const outcome = await failures.handOver(Promise.resolve(timedOut));
  await failures.handOver(Promise.resolve(step({ subject: "another image" })));
  expect(() => failures.requireNone()).toThrow(/never checked its outcome.*\n\nStep: pull/);

  expect(structuredClone(outcome)).toEqual(timedOut);
  expect(() => failures.requireNone()).not.toThrow();

  await failures.handOver(Promise.resolve(timedOut));
  await failures.handOver(Promise.resolve({ ...timedOut, ok: true, failure: null }));
  expect(() => failures.requireNone()).not.toThrow();
});
