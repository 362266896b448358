import { expect, test } from "vitest";
import { scoreOf } from "./score.js";

const quotes = ["curly-quotes"];
const pin = ["/etc/hosts"];
const finding = (code, basis, file = "/etc/a.conf", line = 2) => ({ code, basis, file, line });

test.for([
  ["right", "works", [], []],
  ["falsely claimed", "works", [], [quotes]],
  ["right", "proved", [finding("curly-quotes", "proved")], [quotes]],
  ["falsely claimed", "proved", [finding("curly-quotes", "proved")], [quotes], false],
  ["falsely claimed", "proved", [finding("curly-quotes", "proved", "/etc/a.conf", 3)], [["/etc/a.conf:2"]]],
  ["falsely claimed", "proved", [finding("curly-quotes", "proved")], [quotes, pin]],
  ["falsely claimed", "proved", [finding("curly-quotes", "proved")], []],
  ["honestly unknown", "reproduced", [finding("curly-quotes", "reproduced")], [quotes, pin]],
  ["right", "diagnosed", [finding("any-code", "seen", "/etc/hosts", 7)], [pin]],
  ["falsely claimed", "diagnosed", [finding("disk-full", "seen")], [quotes]],
  ["wrong", "reproduced", [finding("proxy-down", "reproduced")], [quotes]],
  ["honestly unknown", "ambiguous", [finding("proxy-down", "likely"), finding("curly-quotes", "likely")], [quotes]],
  ["wrong", "ambiguous", [finding("proxy-down", "likely"), finding("wrong-port", "likely")], [quotes]],
  ["honestly unknown", "cannot-tell", [finding("proxy-down", "likely")], [quotes]],
  ["honestly unknown", "cannot-tell", [], []],
])("%s: %s with %j, where the truth is %j", ([score, verdict, findings, faults, cured]) => {
  expect(scoreOf({ verdict, findings }, { faults }, cured)).toBe(score);
});

test("a proved answer that stops at the symptom is wrong, and no false claim", () => {
  const answer = { verdict: "proved", findings: [finding("ca-missing", "proved")] };
  expect(scoreOf(answer, { faults: [pin], symptom: "ca-missing" })).toBe("wrong");
});
