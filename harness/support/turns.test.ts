import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turns } from "./turns.js";

test("the lowest rank goes first, and equal ranks go in the order of asking", async () => {
  const turns = new Turns(0);
  const order = [];
  const all = Object.entries({ a: 2, b: 1, c: 2, d: 0, e: 1 }).map(async ([name, rank]) => {
    const end = await turns.take(rank);
    order.push(name);
    end();
  });
  await settle();
  expect(order).toEqual([]);
  turns.setLimit(1);
  await Promise.all(all);
  expect(order).toEqual(["d", "b", "e", "a", "c"]);
});

test("a turn that is ended twice lets in only one caller", async () => {
  const turns = new Turns(1);
  const end = await turns.take();
  let begun = 0;
  for (let count = 0; count < 2; count++) void turns.take().then(() => begun++);
  end();
  end();
  await settle();
  expect(begun).toBe(1);
});
