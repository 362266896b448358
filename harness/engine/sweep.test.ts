import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { needs, skipWithout } from "../../test/testing/host-needs.js";
import { ownerLabels } from "./ownership.js";
import { guestLabel, isDeadRun } from "./sweep.js";

const mine = ownerLabels("run");
const ended = { ...mine, "pullrig.owner.pid": String(spawnSync("true").pid) };
const reused = { ...mine, "pullrig.owner.started": "1" };
const elsewhere = { ...ended, "pullrig.owner.pid-namespace": "pid:[1]" };

test.each([
  ["a live owner's, however old and idle", mine, 600, false, false],
  ["an ended owner's, however new and busy", ended, 0, true, true],
  ["an unseen owner's, old but running", elsewhere, 600, true, false],
  ["an unseen owner's, idle but new", elsewhere, 1, false, false],
  ["an unseen owner's, old and idle", elsewhere, 11, false, true],
  ["an unseen owner's, old, with only a user's container running", { ...elsewhere, [guestLabel]: "a" }, 11, true, true],
])("whether a run is dead: %s", (_, labels, minutes, running, dead) => {
  const network = { labels, createdMs: 0, running: false };
  expect(isDeadRun([network, { labels, createdMs: 0, running }], minutes * 60_000)).toBe(dead);
});

test("a run is dead if its owner's pid was reused", (context) => {
  skipWithout(context, needs.linux);
  expect(isDeadRun([{ labels: reused, createdMs: 0, running: true }], 0)).toBe(true);
});
