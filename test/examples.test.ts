import { examplesPassOn } from "./testing/examples.js";
import { describeWith, needs } from "./testing/host-needs.js";
import { newestLts } from "./testing/newest-lts.js";

// package.test.ts and attach.test.ts cover the oldest versions, and the soak test those between.
describeWith([needs.program("micromamba")], "on the newest LTS, beside vitest 5 and testcontainers 12", () =>
  examplesPassOn(newestLts, { vitest: 5, testcontainers: 12 }),
);
