import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { configDefaults, type Plugin } from "vitest/config";

// Beside this file there is either the source or the compiled code.
const index = ["../index.js", "../index.ts"]
  .map((file) => fileURLToPath(new URL(file, import.meta.url)))
  .find(existsSync);

/** Makes vitest run `*.scenario.ts` files beside a project's other tests, with the cells of a file side by side. */
export function pullrig(): Plugin {
  return {
    name: "pullrig",
    enforce: "pre",
    resolveId: (id) => (id === "pullrig" ? index : undefined),
    config: ({ test = {} }) => ({
      test: {
        // Lists are added to the project's own, but would replace vitest's defaults.
        include: [...(test.include ? [] : configDefaults.include), "**/*.scenario.ts"],
        maxConcurrency: test.maxConcurrency ?? 64,
      },
    }),
  };
}
