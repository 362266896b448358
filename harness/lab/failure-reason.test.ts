import assert from "node:assert";
import { describe, expect, test } from "vitest";
import { describeStep } from "../evidence/describe-step.js";
import { Redactor } from "../formats/secrets/redactor.js";
import { step, timedOut } from "../report/testing/results.js";
import { explainFailure } from "./failure-reason.js";

function thrownBy(check) {
  try {
    check();
  } catch (error) {
    return error;
  }
  throw new Error("The assertion held.");
}

function explain(error, { steps = [], secrets = [], network = {} } = {}) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  const scene = { steps, redactor, network: { hosts: [], nodes: [], proxies: [], dns: [], ...network } };
  return explainFailure(error, "no.scenario.ts", scene);
}

const reasonOf = (check, scene) => explain(thrownBy(check), scene).reason;
const changedLines = (reason) => reason.split("\n").filter((line) => /^[-+] /.test(line));
const errorAbout = (taken) => new Error(`It went wrong.\n\n${describeStep(taken)}`);

describe("expected against got", () => {
  test("shows a variable that is missing, and none of the others", () => {
    const environment = { LANG: "C.UTF-8", PATH: "/usr/local/sbin:/usr/local/bin", USER: "root", HOME: "/root" };
    expect(reasonOf(() => expect(environment).toMatchObject({ HTTPS_PROXY: "http://proxy.corp.test:3128" }))).toBe(
      [
        "expected {…} to match object {…}",
        "Expected (-) against got (+):",
        "  {",
        "-   HTTPS_PROXY: 'http://proxy.corp.test:3128'",
        "+   HTTPS_PROXY: undefined",
        "  }",
      ].join("\n"),
    );
  });

  test.for([
    ["vitest", (got, wanted) => expect(got).toEqual(wanted)],
    ["node:assert", assert.deepStrictEqual],
  ])("finds one wrong row among 20, under %s", ([, check]) => {
    const rows = Array.from({ length: 20 }, (_, index) => ({ host: `h${index}.test`, route: "proxy" }));
    const reason = reasonOf(() => check(rows.with(13, { host: "h13.test", route: "direct" }), rows));
    expect(changedLines(reason)).toEqual(["-     route: 'proxy'", "+     route: 'direct'"]);
    expect(reason).toContain("h13.test");
    expect(reason).not.toContain("\n\n");
  });

  test("marks only the matchers that do not hold", () => {
    const wanted = { a: expect.any(String), b: expect.stringMatching(/^x/) };
    expect(changedLines(reasonOf(() => expect({ a: "one", b: "two" }).toEqual(wanted)))).toEqual([
      "-   b: StringMatching /^x/",
      "+   b: 'two'",
    ]);
  });

  test("shows the text that lacks a part, in one paragraph", () => {
    expect(reasonOf(() => expect("one\n\ntwo\n").toContain("three"))).toMatch(
      /\nExpected: 'three'\nGot:\n {2}one\n +\n {2}two$/,
    );
  });

  test("does not call a value expected where it must be absent", () => {
    const reason = reasonOf(() => expect(`${"word ".repeat(20)}warning`).not.toContain("warning"));
    expect(reason).toMatch(/not to contain 'warning'\nGot: +'word .* warning'$/);
  });

  test("copes with a value that holds itself", () => {
    const loop = { name: "a" };
    loop.self = loop;
    expect(reasonOf(() => expect(loop).toEqual({ name: "b" }))).toContain("-   name: 'b'");
  });

  test.for(["Zq7zebraKx9otterLm3heron", "Zq7 zebra Kx9 otter Lm3 heron", "Zq7'ze\\bra"])(
    "shows no part of the secret %s, wherever the message is cut",
    (secret) => {
      for (let padding = 0; padding < 45; padding++) {
        const text = `${"-".repeat(padding)}${secret} and more`;
        const checks = [
          () => expect(text).toBe("other"),
          () => expect({ a: text }).toEqual({ a: "other" }),
          () => expect([text]).toContain("other"),
          () => expect(new Error(text)).toBeUndefined(),
        ];
        const redactor = new Redactor();
        redactor.add(secret);
        for (const check of checks) expect(redactor.redact(reasonOf(check, { secrets: [secret] }))).not.toMatch(/Zq/);
      }
    },
  );

  test("says so if the difference is masked", () => {
    expect(reasonOf(() => expect("hunter22").toBe("hunter33"), { secrets: ["hunter22", "hunter33"] })).toContain(
      "They may differ in a masked secret.",
    );
  });
});

describe("what broke", () => {
  const refused = step({ ok: false, failure: "proxy-denied", message: "Forbidden" });

  test("is the step that the error is about, and not an earlier or a later one", () => {
    const { reason, brokeAt } = explain(errorAbout(refused), { steps: [timedOut, refused, step()] });
    expect(brokeAt.step).toBe(1);
    expect(reason).toBe(errorAbout(refused).message);
  });

  test("is no step if the error is about none", () => {
    const { reason, brokeAt } = explain(new Error("No."), { steps: [timedOut] });
    expect(brokeAt.step).toBeUndefined();
    expect(reason).toMatch(/^No\.\n\nLast step: pull /);
  });

  test("is the first of several soft failures, which all lead", () => {
    const errors = [errorAbout(refused), thrownBy(() => expect(1).toBe(2))];
    const { reason, brokeAt } = explain(new AggregateError(errors), { steps: [timedOut, refused] });
    expect(brokeAt.step).toBe(1);
    expect(reason).toMatch(/^It went wrong\.\nexpected 1 to be 2.*\nExpected: 2\nGot: +1\n\nStep: pull /);
  });
});

test("a key in a long output is masked before the output is cut", () => {
  const body = Array.from({ length: 50 }, (_, index) => `MIIEvQ${index}`).join("\n");
  const failed = { ...timedOut, message: `-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----` };
  expect(explain(errorAbout(failed), { steps: [failed] }).reason).not.toContain("MIIEvQ");
});

test("a host that was never published is named, but not one whose look-up the scenario broke", () => {
  const lookUp = { seenBy: "dns", from: "node", at: 0, host: "ghcr.io", request: "A", answer: "NXDOMAIN" };
  const failed = { ...timedOut, traffic: [lookUp] };
  const reasonIn = (network) => explain(errorAbout(failed), { steps: [failed], network }).reason;
  expect(reasonIn({})).toMatch(/^It went wrong\.\nThe scenario never published ghcr\.io,/);
  expect(reasonIn({ dns: [{ name: "ghcr.io" }] })).not.toContain("never published");
  expect(reasonIn({ hosts: [{ name: "ghcr.io" }] })).not.toContain("never published");
});
