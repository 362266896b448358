import { afterAll, expect, test } from "vitest";
import { project } from "../../../test/testing/cli.js";
import { prepareCase } from "../../diagnosis/case.js";
import { findingsOf } from "../../diagnosis/find/index.js";
import { timedOut } from "../../report/testing/results.js";
import { EarlyAnswer } from "./early.js";
import { dropIn, observation, onVersion } from "./testing/reproductions.js";

const typo = "[Service]\nEnviroment=HTTPS_PROXY=http://bob:Zebra9quartz@proxy.corp.test:3128\n";
const known = await prepareCase([project({ onTestFinished: afterAll }, { [dropIn]: typo })], {
  image: "quay.io/acme/app:1",
});
const [finding] = findingsOf(known);

function outcome(fix = {}, fields = {}) {
  const found = onVersion("1.7", finding.remedy.setup, { setup: known.setup, causes: [finding], ...fields });
  return { ...found, alternatives: [], doubts: [], fix: { ...found.fix, doubts: [], ...fix } };
}

function told(findings, ...outcomes) {
  const printed = [];
  const early = new EarlyAnswer((text) => printed.push(text));
  early.tellFindings(known, findings);
  for (const one of outcomes) early.tellFix(known, one, "timeout");
  expect(printed.join()).not.toMatch(/Zebra|quartz|Proved|proved in/);
  return printed;
}

test("a fix is spelt out once, however many versions it works on", () => {
  expect(told([finding], outcome(), outcome())).toEqual([
    expect.stringMatching(/^First findings, not yet tried in the lab:[^]*Enviroment=.*bob:\*\*\*@/),
    expect.stringMatching(/^\nWith the fix above, a fresh node pulled.*1\.7\.0\.\n.*nothing is proved yet\.$/),
  ]);
});

test("a fix that the first findings lacked is shown, with its doubts", () => {
  expect(told([], outcome({ doubts: ["It changes another registry's route."] }))).toEqual([
    expect.stringContaining("shows no cause"),
    expect.stringMatching(/With the fix below[^]*bob:\*\*\*@[^]*doubts remain:\n.*another registry's route/),
  ]);
});

test.for([
  ["with which the pull still fails", outcome({ observed: observation(timedOut) })],
  ["for another failure than the customer's", outcome({}, { reproduced: false })],
  [
    "that opens the firewall",
    outcome({ setup: { ...known.setup, network: { ...known.setup.network, egress: "open" } } }),
  ],
])("a fix %s is not told", ([, one]) => {
  expect(told([finding], one)).toHaveLength(1);
});
