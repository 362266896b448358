import type { Command } from "commander";
import { UsageError } from "../../support/errors.js";

async function explain(file: string | undefined, { all = false }: { all?: boolean }): Promise<void> {
  if (file === undefined && process.stdin.isTTY)
    throw new UsageError("Give a log as a file or on standard input, as in `journalctl -u kubelet | pullrig explain`.");
  const [{ readLog }, { readCatalogue }, { explainLog }] = await Promise.all([
    import("../../diagnosis/read/log/read-log.js"),
    import("../../diagnosis/log-causes/causes.js"),
    import("../../diagnosis/log-causes/explain.js"),
  ]);
  console.log(explainLog(await readLog(file ?? "-"), readCatalogue(), all));
}

export function register(program: Command): void {
  program
    .command("explain")
    .summary("name the pull failures in a log, and their likely causes")
    .description(
      "Find the image pull failures in a log, and list the likely causes of each. This needs no Docker engine, and " +
        "tests no fix: `pullrig repro` does that.",
    )
    .argument(
      "[file]",
      "a log of up to 256 MB, as plain text, gzip, xz, or the only file in a zip or tar (default: standard input)",
    )
    .option("--all", "show every failure and every known cause (default: the first 10 failures, with 4 causes each)")
    .addHelpText(
      "after",
      `
The exit status is 0 whether or not the log has a failure, and 2 if the log
cannot be read.

Example:
  journalctl -u kubelet -u containerd | pullrig explain`,
    )
    .action(explain);
}
