import { join } from "node:path";
import { findUserEngine } from "../../harness/engine/connect.js";
import { findEndpoint } from "../../harness/engine/endpoint.js";
import { UsageError } from "../../harness/support/errors.js";
import { packagePath } from "../../harness/support/paths.js";
import { chosenCells, type Settings } from "../settings.js";
import { inTemporaryFolder, timeCommand } from "./command.js";
import { row, tableOf } from "./figures.js";

const noNamedEngine = { DOCKER_HOST: "", DOCKER_CONTEXT: "default" };

/** Times `npm start` on a private engine that has no image, with an empty cache. */
export async function benchCold(settings: Settings): Promise<void> {
  if (await findUserEngine(findEndpoint(noNamedEngine))) {
    throw new UsageError(
      "A cold run needs a private engine, but `npm start` would use the one on Docker's default socket. Stop that engine, or name the other benchmarks.",
    );
  }
  const { seconds, verdictSeconds } = await inTemporaryFolder((folder) => {
    console.error(`Measuring: npm start, with its engine and its cache in ${folder}`);
    const env = { ...noNamedEngine, PULLRIG_ENGINE_DIR: folder, PULLRIG_CACHE: join(folder, "cache") };
    const args = ["start", "--", ...chosenCells(settings), "--out", join(folder, "results")];
    return timeCommand("npm", args, { cwd: packagePath(), env, echo: true });
  });
  console.log(tableOf([row("`npm start` from cold, to its first verdict (s)", verdictSeconds, "to its end", seconds)]));
}
