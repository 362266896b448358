import { expect, test } from "vitest";
import { step, timedOut } from "../report/testing/results.js";
import "./matchers.js";

const overdue = step({ ok: false, failure: "deadline" });

test(".not.toSucceed() is met by a failure, and not by a step that was cut short", () => {
  expect(timedOut).not.toSucceed();
  expect(() => expect(step()).not.toSucceed()).toThrow("Happened: success");
  expect(() => expect(overdue).not.toSucceed()).toThrow("Happened: deadline");
});

test.for([
  [() => expect(step({ route: "mixed" })).not.toSucceed({ via: "direct" }), "With .not"],
  [() => expect(overdue).not.toFailWith("dial-timeout"), "With .not"],
  [() => expect(step({ action: "restart" })).not.toBeSilentlyIgnored("MISSPELT"), "With .not"],
  [() => expect(step()).toFailWith(null), "Unknown failure kind"],
  [() => expect(timedOut).toFailWith("dial-timeout", { message: "" }), '"message" must be'],
  [() => expect(step()).toSucceed({ message: null }), '"message" must be'],
  [() => expect(step()).toSucceed({ message: "other words" }), "with other output"],
])("an expectation that says nothing does not pass (%#)", ([check, words]) => {
  expect(check).toThrow(words);
});
