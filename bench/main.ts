import { availableParallelism, cpus, loadavg, release, type } from "node:os";
import { exitStatus, messageOf, requireOneOf, UsageError } from "../harness/errors.js";
import { benchExplain } from "./explain.js";
import { benchProxy } from "./proxy/index.js";
import { benchRig } from "./rig/index.js";
import { benchCopy, benchPublish } from "./rig/sizes.js";

/** Each prints a Markdown table, and returns whether its limits held. */
const benchmarks = {
  proxy: benchProxy,
  rig: benchRig,
  copy: benchCopy,
  publish: benchPublish,
  explain: benchExplain,
} satisfies Record<string, () => Promise<boolean>>;
const names = Object.keys(benchmarks) as (keyof typeof benchmarks)[];

// An exit, unlike death by a signal, lets a benchmark stop the programs that it started.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(130));

try {
  const asked = process.argv.slice(2).map((name) => requireOneOf("benchmark", name, names));
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${type()} ${release().split("-")[0]}, ` +
      `Node ${process.versions.node}. Load average at the start: ${loadavg()[0]?.toFixed(1)}.\n`,
  );
  for (const name of asked.length > 0 ? asked : names) {
    if (!(await benchmarks[name]())) process.exitCode = exitStatus.failed;
  }
} catch (error) {
  console.error(`bench: ${messageOf(error)}`);
  process.exit(error instanceof UsageError ? exitStatus.usage : exitStatus.rigError);
}
