import { expect, test } from "vitest";
import { cellId } from "../evidence/results.js";
import { longestFirst } from "./schedule.js";

test("cells start by their last waits, then by their code, and else in their own order", () => {
  const cell = (scenario, body) => ({ name: { file: "f", scenario, label: "1.7" }, definition: { body } });
  const cells = [
    cell("a", () => 1),
    cell("b", () => "dial-timeout"),
    cell("c", () => 1),
    cell("d", () => 1),
    cell("e", () => "dial-timeout"),
  ];
  const known = { [cellId(cells[3].name)]: 60, [cellId(cells[4].name)]: 0 };
  expect(longestFirst(cells, known).map(({ name }) => name.scenario)).toEqual(["d", "b", "a", "c", "e"]);
});
