import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { configDefaults, type Plugin } from "vitest/config";

// Beside this file there is either the source or the compiled code.
const index = ["../index.js", "../index.ts"]
  .map((file) => fileURLToPath(new URL(file, import.meta.url)))
  .find(existsSync);

const scenarioFiles = "*.scenario.{ts,mts,js,mjs}";

/** Makes vitest run `*.scenario.ts` files beside a project's other tests. */
export function pullrig(): Plugin {
  return {
    name: "pullrig",
    enforce: "pre",
    resolveId: (id) => (id === "pullrig" ? index : undefined),
    config: ({ test = {} }) => ({
      test: {
        // Lists are added to the project's own, but would replace vitest's defaults.
        include: [...(test.include ? [] : configDefaults.include), `**/${scenarioFiles}`],
        // The built-in scenarios stay out, whatever the project excludes.
        exclude: [...(test.exclude ? [] : configDefaults.exclude), `**/node_modules/**/${scenarioFiles}`],
      },
    }),
  };
}
