// Whether each feature takes time in proportion to its input, through the interface that users call.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { acquireEngine, type Engine } from "../../harness/engine/connect.js";
import { packagePath } from "../../harness/support/paths.js";
import { inTemporaryFolder, pullrig, timeNode } from "../rig/command.js";
import type { Settings } from "../settings.js";
import { markdownTable } from "../table.js";
import { features, type Feature } from "./features.js";
import { writeFiles } from "./inputs.js";

/** Linear work gives at most 10, and quadratic work up to 100. */
const highestRatio = 12;

function secondsFor(feature: Feature, size: number, { docker }: Engine): Promise<number> {
  return inTemporaryFolder(async (project) => {
    const installed = { "package.json": '{ "type": "module" }', "node_modules/.keep": "" };
    writeFiles(project, { ...installed, ...feature.files?.(size, project) });
    symlinkSync(packagePath(), join(project, "node_modules/pullrig"));
    symlinkSync(packagePath("node_modules/vitest"), join(project, "node_modules/vitest"));
    const startedAt = performance.now();
    await feature.use(project, size);
    const seconds = (performance.now() - startedAt) / 1000;
    if (feature.addsImage) await docker.getImage(feature.addsImage).remove();
    return seconds;
  });
}

/** Returns whether every ratio kept to the limit. */
export async function benchTenfold({ filter }: Settings): Promise<boolean> {
  const chosen = features.filter(({ name }) => filter.length === 0 || filter.some((words) => name.includes(words)));
  const rows: string[][] = [];
  let held = true;
  // A private engine would otherwise start and stop with each command.
  const engine = await acquireEngine();
  try {
    await timeNode([pullrig, "images", "build", "--containerd", "1.7"]);
    for (const feature of chosen) {
      const { name, size = 0 } = feature;
      console.error(`Measuring: ${name}`);
      const small = await secondsFor(feature, size, engine);
      const large = size > 0 ? await secondsFor(feature, 10 * size, engine) : undefined;
      if (large && large / small > highestRatio) held = false;
      const tenfold = large ? [large.toFixed(2), (large / small).toFixed(1)] : [];
      rows.push([name, size > 0 ? size.toLocaleString("en") : "", small.toFixed(2), ...tenfold]);
    }
  } finally {
    await engine.release();
  }
  console.log(markdownTable(["Feature", "How many", "Seconds", "Ten times as many", "Ratio"], rows));
  return held;
}
