// `npm run bench`: compiles bench/ into dist/, beside the code that it measures, and runs it.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import buildIfStale from "../scripts/build.js";

const root = fileURLToPath(new URL("..", import.meta.url));

await buildIfStale();
await build({
  absWorkingDir: root,
  entryPoints: globSync("bench/**/*.ts", { cwd: root, ignore: "**/*.test.ts" }),
  platform: "node",
  target: "node20.19",
  format: "esm",
  outdir: "dist",
  outbase: ".",
});
await import("../dist/bench/main.js");
