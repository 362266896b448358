import type { Command } from "commander";
import { resultsFolderOption } from "../arguments.js";
import { withdrawReports } from "../earlier-reports.js";

export function register(program: Command): void {
  program
    .command("merge")
    .summary("join the results of several runs into one report")
    .description(
      "Join the results of several runs, such as CI shards or one run for each containerd version, into one report. " +
        "This needs no Docker engine.",
    )
    .argument("<folder or file...>", "results.json files, or folders that contain them at any depth")
    .addOption(resultsFolderOption())
    .addHelpText(
      "after",
      `
The exit status is the one that \`pullrig run\` would give for the joined results,
or 2 if a shard is missing or two inputs disagree.

Examples:
  pullrig merge shard-1 shard-2 shard-3 --out merged
  pullrig merge artifacts --out merged`,
    )
    .action(async (paths: string[], { out }: { out: string }) => {
      await withdrawReports(out, paths);
      const { mergeRuns } = await import("../merge-runs.js");
      process.exitCode = await mergeRuns(paths, out);
    });
}
