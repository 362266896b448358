import { defineConfig } from "vitest/config";
import { testBase } from "./scripts/test-base.js";
import { pullrig } from "./harness/vitest/plugin.js";

const globalSetup = ["scripts/build.js"];
const env = { PULLRIG_BASE: testBase() };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["{harness,proxy,bench,scripts}/**/*.test.ts"],
          globalSetup,
          testTimeout: 30_000,
        },
      },
      {
        test: {
          name: "lab",
          include: ["test/**/*.test.ts"],
          exclude: ["test/soak/**"],
          globalSetup,
          env,
          testTimeout: 600_000,
          hookTimeout: 900_000,
        },
      },
      {
        test: {
          name: "soak",
          include: ["test/soak/**/*.test.ts"],
          globalSetup,
          env,
          // These load the machine, and some share one engine folder.
          fileParallelism: false,
          testTimeout: 3_600_000,
          hookTimeout: 900_000,
        },
      },
      { plugins: [pullrig()], test: { name: "scenarios", dir: "scenarios", include: [], globalSetup } },
    ],
  },
});
