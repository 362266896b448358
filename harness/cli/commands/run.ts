import type { Command } from "commander";
import { exitStatus } from "../../errors.js";
import { printable } from "../../evidence/printable.js";
import { positiveInteger } from "../arguments.js";

interface RunFlags {
  containerd?: string;
  scenario?: string;
  concurrency?: number;
  out: string;
}

async function run(args: string[], flags: RunFlags): Promise<number> {
  const [{ parseTargets }, { findScenarioFiles }, { prepareOutput }, { runScenarios }, { conclude }] =
    await Promise.all([
      import("../../lab/targets.js"),
      import("../../vitest/scenario-files.js"),
      import("../../report/write-reports.js"),
      import("../run-scenarios.js"),
      import("../conclude.js"),
    ]);
  const targets = parseTargets(flags.containerd);
  const { files, filters } = await findScenarioFiles(args);
  await prepareOutput(flags.out);

  const plan = { filters, name: flags.scenario, targets, concurrency: flags.concurrency };
  const { results, strayErrors, signalStatus } = await runScenarios({ files, plan });
  const status = results.cells.length > 0 ? await conclude(results, flags.out) : exitStatus.rigError;
  for (const error of strayErrors) console.error(`pullrig: An error outside any cell: ${printable(error)}`);
  return signalStatus ?? (strayErrors.length > 0 ? exitStatus.rigError : status);
}

export function register(program: Command): void {
  program
    .command("run")
    .description("run scenarios on each containerd version")
    .argument(
      "[filter or path...]",
      "scenario files or folders, and words to find in their names (default: all built-in ones)",
    )
    .option("--containerd <list>", "versions, separated by commas (default: every built-in one)")
    .option("--scenario <name>", "only the scenario with exactly this name")
    .option("--concurrency <cells>", "how many cells run at once (default: as many as fit)", positiveInteger)
    .option("--out <folder>", "where to write the results", "pullrig-results")
    .addHelpText(
      "after",
      "\nExamples:\n  pullrig run incidents\n  pullrig run ./proxy.scenario.ts --containerd 1.7,2.1",
    )
    .action(async (args: string[], flags: RunFlags) => {
      process.exitCode = await run(args, flags);
    });
}
