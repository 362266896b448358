import { availableParallelism, cpus, loadavg, release, type } from "node:os";
import { Command, CommanderError } from "commander";
import { positiveInteger, repeated } from "../harness/cli/arguments.js";
import { exitStatus, messageOf, requireOneOf, UsageError } from "../harness/support/errors.js";
import { benchDiagnosis } from "./diagnosis/index.js";
import { benchExplain } from "./explain.js";
import { benchPeer } from "./peer/index.js";
import { benchProxy } from "./proxy/index.js";
import { benchRedact } from "./redact.js";
import { benchRepro } from "./repro.js";
import { benchCold } from "./rig/cold.js";
import { benchCopy, benchPublish } from "./rig/sizes.js";
import { benchSuite } from "./rig/suite.js";
import type { Settings } from "./settings.js";
import { benchWatch } from "./watch.js";
import { benchTenfold } from "./tenfold/index.js";

/** Each prints a Markdown table. One that has a limit returns whether it held. */
const benchmarks = {
  proxy: benchProxy,
  peer: benchPeer,
  watch: benchWatch,
  suite: benchSuite,
  cold: benchCold,
  copy: benchCopy,
  publish: benchPublish,
  diagnosis: benchDiagnosis,
  explain: benchExplain,
  redact: benchRedact,
  repro: benchRepro,
  tenfold: benchTenfold,
} satisfies Record<string, (settings: Settings) => Promise<boolean | void>>;
const names = Object.keys(benchmarks) as (keyof typeof benchmarks)[];

const command = new Command("npm run bench --")
  .argument("[benchmark...]", `any of ${names.join(", ")} (default: all)`)
  .option(
    "--filter <words>",
    "suite, cold, diagnosis, tenfold: only what has this in its name; repeatable",
    repeated,
    [],
  )
  .option("--containerd <list>", "suite, cold: only these built-in versions")
  .option("--rounds <count>", "peer: rounds of turns (default: 5)", positiveInteger)
  .exitOverride();

// An exit, unlike death by a signal, lets a benchmark stop the programs that it started.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(130));

try {
  const asked = command.parse().args.map((name) => requireOneOf("benchmark", name, names));
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${type()} ${release().split("-")[0]}, ` +
      `Node ${process.versions.node}. Load average at the start: ${loadavg()[0]?.toFixed(1)}.\n`,
  );
  for (const name of asked.length > 0 ? asked : names) {
    if ((await benchmarks[name](command.opts<Settings>())) === false) process.exitCode = exitStatus.failed;
  }
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? exitStatus.ok : exitStatus.usage);
  console.error(`bench: ${messageOf(error)}`);
  process.exit(error instanceof UsageError ? exitStatus.usage : exitStatus.rigError);
}
