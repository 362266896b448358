import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHost } from "./address.js";
import { matches, parsePattern } from "./pattern.js";
import { type ProxyRule, RuleSet } from "./rules.js";
import { parseConnectTarget } from "./request-target.js";

test.each([
  ["quay.io", "QUAY.io.:443", true],
  ["Quay.IO.", "quay.io:443", true],
  ["quay.io", "cdn.quay.io:443", false],
  ["*.quay.io", "a.b.quay.io:443", true],
  ["*.quay.io", "quay.io:443", false],
  [".quay.io", "quay.io:443", true],
  [".quay.io", "cdn.quay.io:443", true],
  [".quay.io", "notquay.io:443", false],
  ["quay.io:443", "quay.io:80", false],
  ["*:80", "quay.io:80", true],
  ["bücher.test", "xn--bcher-kva.test:443", true],
  ["10.0.0.0/8:443", "10.2.3.4:443", true],
  ["10.0.0.0/8", "11.0.0.1:443", false],
  ["10.0.0.0/8", "[::ffff:10.0.0.1]:443", true],
  ["::ffff:10.0.0.0/104", "10.0.0.1:443", true],
  ["10.0.0.1", "0xa.1:443", true],
  ["::1", "[0:0::1]:443", true],
  ["[::1]:80", "[::1]:443", false],
  ["fd00::/8:443", "[FD12::1]:443", true],
  ["[fd00::]/8:443", "10.0.0.1:443", false],
])("%s against %s is %s", (pattern, target, expected) => {
  expect(matches(parsePattern(pattern), parseConnectTarget(target)!)).toBe(expected);
});

test.each([
  "",
  ".",
  "a b",
  "a,b",
  "qu*y.io",
  "*quay.io",
  "quay.io/x",
  "https://quay.io",
  "quay.io:",
  "quay.io:0",
  "quay.io:65536",
  "10.0.0.0/33",
  "10.1",
  "10.*",
  "*.10.0.0.1",
  "[::1",
])("%j is refused with advice", (pattern) =>
  expect(() => parsePattern(pattern)).toThrow(/^Bad proxy pattern .* Write it like/),
);

test("a login in a pattern is not repeated in the error", () => {
  expect(() => parsePattern("http://me:hunter2@quay.io")).toThrow(/^(?!.*hunter2).*no login/);
});

test("the rules are listed when none matches", () => {
  const rules = new RuleSet({ rules: [{ action: "allow", pattern: "*.io" }], otherwise: "deny" });
  expect(rules.decide({ host: "a.test", port: 443 })).toEqual({
    decision: "denied",
    rule: "deny by default (no rule matched: allow *.io)",
    refusal: "403",
  });
});

const seeded = { seed: 2, numRuns: 300 };
const anyRules = fc.array(
  fc.record<ProxyRule>({
    action: fc.constantFrom("allow", "deny"),
    pattern: fc.constantFrom("*", "*.io", ".quay.io", "quay.io:80", "10.0.0.0/8", "10.0.0.1:443", "::/0"),
  }),
);
const anyTarget = fc.record({
  host: fc.constantFrom("quay.io", "a.quay.io", "a.test"),
  port: fc.constantFrom(80, 443),
});

test("the last matching rule wins", () => {
  fc.assert(
    fc.property(anyRules, anyTarget, (earlier, target) => {
      const rules = new RuleSet({ rules: [...earlier, { action: "allow", pattern: target.host }], otherwise: "deny" });
      expect(rules.decide(target)).toEqual({ decision: "allowed", rule: `allow ${target.host}` });
    }),
    seeded,
  );
});

test("a look-up is skipped only when it cannot change the ruling", () => {
  fc.assert(
    fc.property(anyRules, anyTarget, fc.constantFrom("10.0.0.1", "11.0.0.1", "::1"), (list, target, address) => {
      const rules = new RuleSet({ rules: list, otherwise: "deny" });
      fc.pre(!rules.dependsOnAddress(target));
      expect(rules.decide({ ...target, address })).toEqual(rules.decide(target));
    }),
    seeded,
  );
});

test("a host has one canonical form", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.domain(), fc.ipV4Extended(), fc.ipV6()), (text) => {
      const host = parseHost(text);
      expect(parseHost(text.toUpperCase())).toBe(host);
      if (host) expect(parseHost(host)).toBe(host);
    }),
    seeded,
  );
});

test("a long list of rules is cut short where none matches", () => {
  const rules = Array.from({ length: 1000 }, (_, index) => ({ action: "allow", pattern: `h${index}.test` }) as const);
  const { rule } = new RuleSet({ rules, otherwise: "deny" }).decide({ host: "quay.io", port: 443 });
  expect(rule).toMatch(/^deny by default \(no rule matched: allow h0\.test, .*, allow h19\.test and 980 more\)$/);
});
