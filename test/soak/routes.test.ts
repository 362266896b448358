import { expect, test } from "vitest";
import { parseColumns } from "../../harness/lab/columns.js";
import { Rig } from "../../harness/lab/rig.js";
import { routesBetweenNodes } from "../testing/lab.js";

test("over 30 starts of the lab, every connection between two nodes is recorded", async () => {
  for (let start = 1; start <= 30; start++) {
    const rig = new Rig();
    const seen = await rig
      .withLab(parseColumns("1.7")[0], (lab) => routesBetweenNodes(lab, 8))
      .finally(() => rig.close());
    expect(seen, `start ${start}`).toEqual({ routes: Array(8).fill("direct"), redirects: 0 });
  }
});
