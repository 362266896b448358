import { expect, test } from "vitest";
import { Lab } from "../../harness/lab/lab.js";
import { parseTargets } from "../../harness/lab/targets.js";
import { Workshop } from "../../harness/lab/workshop.js";
import { routesBetweenNodes } from "../testing/lab.js";

test("over 30 starts of the lab, every connection between two nodes is recorded", async () => {
  for (let start = 1; start <= 30; start++) {
    const workshop = new Workshop();
    const seen = await workshop
      .withCell((cell) => routesBetweenNodes(new Lab(cell, workshop, parseTargets("1.7")[0]), 8))
      .finally(() => workshop.close());
    expect(seen, `start ${start}`).toEqual({ routes: Array(8).fill("direct"), redirects: 0 });
  }
});
