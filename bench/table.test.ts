import { format } from "prettier";
import { expect, test } from "vitest";
import { markdownTable, median } from "./table.js";

test("the median is numeric, and splits an even count", () => {
  expect(median([100, 9, 20])).toBe(20);
  expect(median([4, 1, 2, 10])).toBe(3);
});

test("a table, even with a short row, can be pasted into the docs as it is", async () => {
  const table = markdownTable(
    ["Measure", "a", "a ÷ b"],
    [
      ["Speed", "1,200", "1.50"],
      ["Peak memory", "61"],
    ],
  );
  expect(table).toContain("| Speed       | 1,200 |  1.50 |");
  expect(await format(table, { parser: "markdown" })).toBe(`${table}\n`);
});
