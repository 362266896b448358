import { expect, test } from "vitest";
import { labsThatFit, inotifySetting } from "./capacity.js";

const gibibyte = 1024 ** 3;

test.each([
  ["inotify instances", 128, 64, 0, 0, 13],
  ["memory", 8192, 1, 0, 0, 8],
  ["the neighbour table", 8192, 64, 0, 0, 96],
  ["an equal share", 128, 64, 1, 0, 6],
  ["what another run has left", 128, 64, 1, 10, 3],
  ["nothing, below one cell", 128, 64, 1, 50, 1],
])("cells are limited by %s", (_, inotifyInstances, memory, runs, nodes, cells) => {
  expect(labsThatFit({ inotifyInstances, freeMemoryBytes: memory * gibibyte }, { runs, nodes })).toBe(cells);
});

test("a limit that is no number is refused", () => {
  expect(() => inotifySetting({ PULLRIG_INOTIFY_INSTANCES: "many" })).toThrow("must be a whole number");
});
