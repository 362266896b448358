import type { Command } from "commander";

export function register(program: Command): void {
  program
    .command("merge")
    .description("join the results of shards and versions into one report, with no engine")
    .argument("<folder or file...>", "results.json files, or folders that hold them at any depth")
    .option("--out <folder>", "where to write the results", "pullrig-results")
    .addHelpText(
      "after",
      "\nExamples:\n  pullrig merge shard-1 shard-2 shard-3 --out merged\n  pullrig merge artifacts --out merged",
    )
    .action(async (paths: string[], { out }: { out: string }) => {
      const { mergeRuns } = await import("../merge-runs.js");
      process.exitCode = await mergeRuns(paths, out);
    });
}
