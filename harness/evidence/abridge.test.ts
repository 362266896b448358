import fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor } from "../formats/secrets/redactor.js";
import { step } from "../report/testing/results.js";
import { abridge } from "./abridge.js";
import { describeStep } from "./describe-step.js";
import { redactStep } from "./redact-cell.js";

const items = (count) => Array.from({ length: count }, (_, index) => `ok: [localhost] => (item=${index})`);
const fatal = 'fatal: [localhost]: FAILED! => {"msg": "Request failed"}';
const play = [
  ...["[ERROR]: Task failed: allowed", "", 'fatal: [localhost]: FAILED! => {"msg": "allowed"}', "...ignoring"],
  ...items(1000),
  ...["TASK [Download containerd]", fatal],
  ...items(1000),
  "localhost : ok=3 failed=1",
];
const failed = step({ action: "run", ok: false, failure: "unknown", route: "none", message: play.join("\n") });

test("a long output keeps the error that ended it, its task and its end, in the reason and in the results", () => {
  for (const shown of [describeStep(failed), redactStep(failed, new Redactor()).message]) {
    expect(shown).toMatch(/… \(1004 lines left out\)\n *TASK \[Download containerd\]\n *fatal: .*Request failed/);
    expect(shown).not.toContain("allowed");
    expect(shown).toContain("ok=3 failed=1");
  }
  expect(describeStep(failed)).toMatch(/Raw error, in part .*--show-output/);
});

test("a step with little to show has no notice and no empty section", () => {
  expect(describeStep({ ...failed, message: "no" })).toMatch(
    /^Step: .*\nRaw error\n {2}no\nRoute: no network traffic$/,
  );
});

test("a long line keeps both ends, in whole words", () => {
  expect(abridge(`fatal: ${"secret ".repeat(1000)}end`, { lines: 5, characters: 160 })).toBe(
    "fatal: secret secret secret … (7 KB left out) end",
  );
});

test("every line is either shown or counted", () => {
  const outputs = fc.array(fc.constantFrom("ok", "error: no", "it failed", "word ".repeat(99) + "end"), {
    minLength: 1,
    maxLength: 60,
    size: "max",
  });
  const check = (lines) => {
    const shown = abridge(lines.join("\n"), { lines: 10, characters: 400 }).split("\n");
    const counts = shown.map((line) => Number(/^… \((\d+) lines? left out\)$/.exec(line)?.[1] ?? 1));
    expect(counts.reduce((sum, count) => sum + count)).toBe(lines.length);
  };
  fc.assert(fc.property(outputs, check), { seed: 1 });
});
