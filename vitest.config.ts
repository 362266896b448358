import { defineConfig } from "vitest/config";

const globalSetup = ["scripts/build.js"];

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["{harness,proxy,bench}/**/*.test.ts"], globalSetup, testTimeout: 30_000 } },
      {
        test: {
          name: "lab",
          include: ["test/**/*.test.ts"],
          globalSetup,
          env: { PULLRIG_BASE: "bootstrap" },
          testTimeout: 600_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
