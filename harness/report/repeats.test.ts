import { expect, test } from "vitest";
import { withOverturned, withRepeat } from "./repeats.js";
import { cell } from "./testing/results.js";

test("an overturned pass is one run that failed, and not a further run", () => {
  const twoPasses = withRepeat(withRepeat(undefined, cell({})), cell({}));
  expect(withOverturned(twoPasses, cell({ verdict: "fail" }))).toMatchObject({
    verdict: "fail",
    repeats: { runs: 2, passed: 1 },
  });
});
