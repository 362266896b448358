import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turns } from "../support/turns.js";
import { Room } from "./room.js";

const hasSettled = (work) => Promise.race([work.then(() => true), settle(false)]);

test("a lab that waits for a build lends its place, and goes on only once it has one again", async () => {
  const rooms = new Turns(1);
  const [waiting, other] = [new Room(rooms), new Room(rooms)];
  let finishBuild;
  const build = new Promise((resolve) => (finishBuild = resolve));
  expect(await hasSettled(other.entered())).toBe(false);

  // Two nodes of one scenario wait for the same image.
  const back = Promise.race([waiting.lendDuring(build), waiting.lendDuring(build)]);
  expect(await hasSettled(other.entered())).toBe(true);
  finishBuild();
  expect(await hasSettled(back)).toBe(false);
  other.leave();
  expect(await hasSettled(back)).toBe(true);
  expect(await hasSettled(rooms.take())).toBe(false);
});

test("a lab that closes while its build fails keeps no place", async () => {
  const rooms = new Turns(1);
  const room = new Room(rooms);
  const back = room.lendDuring(Promise.reject(new Error("no such package")));
  room.leave();
  await back;
  expect(await hasSettled(rooms.take())).toBe(true);
});
