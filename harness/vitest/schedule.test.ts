import { expect, test } from "vitest";
import { cellId } from "../evidence/results.js";
import { longestFirst } from "./schedule.js";

test("cells start by their last waits, then by what they declare, and else in their own order", () => {
  const cell = (scenario, slow) => ({ name: { file: "f", scenario, label: "1.7" }, definition: { options: { slow } } });
  const cells = [cell("a"), cell("b", true), cell("c"), cell("d"), cell("e", true)];
  const known = { [cellId(cells[3].name)]: 60, [cellId(cells[4].name)]: 0 };
  expect(longestFirst(cells, known).map(({ name }) => name.scenario)).toEqual(["d", "b", "a", "c", "e"]);
});
