import { expect, test } from "vitest";
import { inShard } from "./shard.js";

const cells = Array.from({ length: 600 }, (_, index) => ({
  file: `a/${index % 7}.scenario.ts`,
  scenario: `row ${index >> 2}`,
  label: `1.${index % 4}`,
}));
const shardsOf = (cell, count) =>
  Array.from({ length: count }, (_, index) => index + 1).filter((index) => inShard(cell, { index, count }));

test.for([1, 2, 3, 4, 5])("%i shards hold each cell once, and are about even", (count) => {
  const homes = cells.map((cell) => shardsOf(cell, count));
  expect(homes.filter((home) => home.length !== 1)).toEqual([]);
  for (let index = 1; index <= count; index++) {
    expect(homes.filter(([home]) => home === index).length).toBeGreaterThan((0.75 * cells.length) / count);
  }
});

test("a checkout in another folder splits alike", () => {
  const moved = cells.map((cell) => ({ ...cell, file: `/elsewhere/${cell.file}` }));
  expect(moved.map((cell) => shardsOf(cell, 3))).toEqual(cells.map((cell) => shardsOf(cell, 3)));
});
