import { join, resolve } from "node:path";
import { Option, type Command } from "commander";
import { exitStatus } from "../../support/errors.js";
import { captureWarning } from "../../evidence/captures.js";
import { maxShards, type Results, type Shard } from "../../evidence/results.js";
import { isSetAside, resultsFileAt, setAsidePath, setAsideResults } from "../../report/earlier-results.js";
import { logText } from "../../evidence/log-text.js";
import { cellDefinition } from "../../report/terms.js";
import type { ProxyProgram } from "../../services/protocol.js";
import {
  builtInLabels,
  positiveInteger,
  proxyEngineOption,
  repeated,
  resultsFolderOption,
  scenariosArgument,
  shard,
  versionFormsHelp,
} from "../arguments.js";
import { liesAt } from "../earlier-reports.js";

interface RunFlags {
  containerd?: string;
  scenario?: string[];
  concurrency?: number;
  repeat?: number;
  shard?: Shard;
  baseline?: string;
  update?: boolean;
  showOutput?: boolean;
  capture?: boolean;
  watch?: boolean;
  proxyEngine: ProxyProgram;
  out: string;
}

const cannotBeTested = 125;

/** Goes by the raw arguments, since a mistyped option ends the parsing, and git would blame the commit for status 2. */
export function statusForBisect(argv: readonly string[], status: typeof process.exitCode): typeof process.exitCode {
  const undecided = status === exitStatus.usage || status === exitStatus.rigError;
  return undecided && argv[0] === "run" && argv.includes("--bisect") ? cannotBeTested : status;
}

/** Where the baseline will be once the results in `out` have been set aside. */
function baselineFile(path: string, out: string): string {
  const [file, replaced] = [resultsFileAt(path), join(out, "results.json")];
  if (liesAt(replaced, file)) return setAsidePath(replaced);
  if (!isSetAside(file)) return file;
  console.log(logText(`The last run did not finish, so the baseline is the one before it, in ${setAsidePath(file)}`));
  return setAsidePath(file);
}

/** The earlier results go before anything that can fail or be interrupted, even the reading of the baseline. */
async function takeOverFolder({ baseline, out }: RunFlags): Promise<Results | undefined> {
  const file = baseline === undefined ? undefined : baselineFile(baseline, out);
  await setAsideResults(out);
  if (file === undefined) return undefined;
  const { readResults } = await import("../../report/read-results.js");
  return readResults(file);
}

async function run(args: string[], flags: RunFlags): Promise<number> {
  const baseline = await takeOverFolder(flags);
  const [{ resolveColumns }, { findScenarioFiles }, { prepareOutput }, { runScenarios }, { conclude }] =
    await Promise.all([
      import("../../lab/columns.js"),
      import("../../vitest/scenario-files.js"),
      import("../../report/write-reports.js"),
      import("../run-scenarios.js"),
      import("../conclude.js"),
    ]);
  const { places, files, filters } = await findScenarioFiles(args);
  const columns = await resolveColumns(flags.containerd, (line) => console.log(logText(line)));
  await prepareOutput(flags.out);

  const { scenario: names, concurrency, update, showOutput, proxyEngine: proxyProgram } = flags;
  const plan = {
    repeat: flags.repeat,
    filters,
    names,
    columns,
    concurrency,
    shard: flags.shard,
    update,
    showOutput,
    captureInto: flags.capture ? resolve(flags.out) : undefined,
    proxyProgram,
  };
  if (flags.watch) return (await import("../watch/index.js")).watchScenarios(places, plan, flags.out);
  const { results, scenarios, signalStatus } = await runScenarios({ files, plan });
  if (baseline) {
    const [{ changesSince }, { compareProxyPrograms, proxyProgramsOf }, { cellsInScope }] = await Promise.all([
      import("../../report/changes.js"),
      import("../../report/proxy-programs.js"),
      import("../baseline-scope.js"),
    ]);
    const earlier = cellsInScope(baseline.cells, args, plan, scenarios);
    const [baselineProgram = "pullrig"] = proxyProgramsOf(baseline);
    if (baselineProgram === proxyProgram) results.changes = changesSince(earlier, results.cells);
    else {
      const { changes, compared } = compareProxyPrograms(earlier, results.cells);
      results.changes = changes;
      for (const scope of results.runs ?? []) scope.comparedWith = { proxyEngine: baselineProgram, cells: compared };
    }
  }
  const status = await conclude(results, flags.out);
  return signalStatus ?? status;
}

export function register(program: Command): void {
  program
    .command("run")
    .summary("run scenarios on each containerd version")
    .description(
      "Run scenarios on each containerd version, and write the results and reports. " +
        `${cellDefinition} Each cell gets fresh nodes, and cells run in parallel.`,
    )
    .addArgument(scenariosArgument())
    .option("--containerd <list>", `the containerd versions to run on, separated by commas (default: ${builtInLabels})`)
    .addOption(
      new Option(
        "-w, --watch",
        "keep the lab ready, and rerun a scenario file when it, a module that it imports or a file that it gives the lab is saved",
      ).conflicts(["baseline", "bisect", "shard", "update"]),
    )
    .option("--scenario <name>", "run only the scenario with exactly this name; repeat the flag for more", repeated)
    .option(
      "--concurrency <cells>",
      "how many cells run at once (default: as many as the Docker engine's free memory and inotify limit allow, up to 96)",
      positiveInteger,
    )
    .option(
      "--repeat <times>",
      "run each cell this many times and show its pass rate; its worst run gives its verdict (default: 1)",
      positiveInteger,
    )
    .option(
      "--shard <i/n>",
      `split the cells into n parts (at most ${maxShards}) and run part i; \`pullrig merge\` joins the results`,
      shard,
    )
    .option(
      "--baseline <results.json>",
      "compare with an earlier run, given as its results.json or its folder, and list the cells whose verdict, failure kinds or routes changed",
    )
    .addOption(proxyEngineOption())
    .option("-u, --update", "rewrite the snapshots that differ, and write those that are missing")
    .option(
      "--show-output",
      "print the output of the scenarios' commands as it comes, each line labelled with its cell",
    )
    .option(
      "--capture",
      `save each cell's packets in the results folder, as a pcapng file that Wireshark opens decrypted. ${captureWarning}`,
    )
    .option("--bisect", "for `git bisect run`: exit with status 125 (skip this commit) in place of 2 or 3")
    .addOption(resultsFolderOption())
    .addHelpText(
      "after",
      `${versionFormsHelp}

Exit status:
  0    No cell failed.
  1    An expectation failed, or a scenario threw an error.
  2    A flag or a file is wrong, or every cell was skipped.
  3    There was a rig error, which is a failure of pullrig's own lab and says
       nothing about the scenario, or an error outside any cell.
  130  The run was stopped by Ctrl-C (143 for SIGTERM).

Examples:
  pullrig run incidents
  pullrig run ./proxy.scenario.ts --containerd 1.7,v2.1.4,mine=./bin
  pullrig run ./proxy.scenario.ts --containerd 1.7 --watch
  pullrig run --shard 2/3 --out shard-2
  pullrig run --baseline pullrig-results/results.json
  pullrig run --proxy-engine squid --baseline pullrig-results --out squid`,
    )
    .action(async (args: string[], flags: RunFlags) => {
      process.exitCode = await run(args, flags);
    });
}
