import { expect, test } from "vitest";
import { blockerOf, momentsOf } from "./timeline.js";

const event = (seenBy, request, blocked, at = 0) => ({ seenBy, request, blocked, at });

test("a burst keeps a row for each event, and the silence after it takes one", () => {
  const traffic = Array.from({ length: 10 }, (_, index) => event("dns", "A", false, index * 5));
  const moments = momentsOf({ traffic, seconds: 30 });
  expect(moments.map(({ kind }) => kind)).toEqual([...Array(10).fill("event"), "wait", "end"]);
  expect(moments[10]).toMatchObject({ milliseconds: 29_955 });
});

test.each([
  ["a dropped SYN", [event("dns", "A", false), event("firewall", "SYN", true)], 1],
  ["the look-up behind a proxy's 502", [event("proxy", "CONNECT", true), event("dns", "A", true)], 1],
  ["a refused layer beside one that came", [event("registry", "GET /a", true), event("registry", "GET /b", false)], 0],
  ["not a 401 that a token answered", [event("registry", "GET /a", true), event("registry", "GET /a", false)], -1],
  ["not a mirror that was given up on", [event("firewall", "SYN", true), event("proxy", "CONNECT", false)], -1],
])("where it stopped: %s", (_, traffic, index) => {
  expect(blockerOf({ ok: false, traffic })).toBe(traffic[index]);
  expect(blockerOf({ ok: true, traffic })).toBeUndefined();
});
