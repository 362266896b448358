import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RigError } from "../support/errors.js";
import { cachePath } from "../support/paths.js";
import type { ScenarioSummary } from "../lab/definition.js";

/** A scenario imports only from its own folder, so that folder's files decide what it defines. */
function cacheFileFor(files: readonly string[]): string {
  const hash = createHash("sha256").update(files.join("\n"));
  for (const folder of new Set(files.map((file) => dirname(file)))) {
    for (const name of readdirSync(folder)) {
      const stats = statSync(join(folder, name), { throwIfNoEntry: false });
      if (stats?.isFile()) hash.update(`${name} ${stats.size} ${stats.ctimeMs}\n`);
    }
  }
  return cachePath("listings", `${hash.digest("hex").slice(0, 24)}.json`);
}

async function compileAndList(files: string[]): Promise<ScenarioSummary[]> {
  const { launch } = await import("./launch.js");
  let scenarios: ScenarioSummary[] | undefined;
  const errors = await launch({ files }, (event) => {
    if (event.type === "loaded") scenarios = event.scenarios;
  }).ended;
  if (!scenarios) throw new RigError(`vitest could not load the scenarios: ${errors.join("\n")}`);
  return scenarios;
}

/** The scenarios that these files define. They are compiled only if they changed since the last call. */
export async function listScenarios(files: string[]): Promise<ScenarioSummary[]> {
  const cacheFile = cacheFileFor(files);
  try {
    return JSON.parse(readFileSync(cacheFile, "utf8")) as ScenarioSummary[];
  } catch {
    const scenarios = await compileAndList(files);
    try {
      mkdirSync(dirname(cacheFile), { recursive: true });
      writeFileSync(cacheFile, JSON.stringify(scenarios));
    } catch {
      // A read-only home only makes the next listing slower.
    }
    return scenarios;
  }
}
