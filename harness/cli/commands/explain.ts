import type { Command } from "commander";
import { UsageError } from "../../support/errors.js";
import { addCaseOptions, nodeFilesHelp } from "../case-options.js";
import type { ExplainFlags } from "../run-explain.js";

async function explain(paths: string[], flags: ExplainFlags): Promise<void> {
  if (paths.length === 0 && flags.log === undefined && process.stdin.isTTY)
    throw new UsageError(
      "Give a node's files or a log, or a log on standard input, as in `journalctl -u kubelet | pullrig explain`.",
    );
  const { runExplain } = await import("../run-explain.js");
  console.log(await runExplain(paths, flags));
}

export function register(program: Command): void {
  const command = program
    .command("explain")
    .summary("name the cause of a failed pull from a log or a node's files")
    .description(
      "Find why an image pull fails, from a log, a node's files or both. This needs no Docker engine, and tests no " +
        "fix: `pullrig repro` does that. The flags that describe the node and its network count only with its files.",
    )
    .argument(
      "[path...]",
      `${nodeFilesHelp}; and a log of up to 256 MB, as plain text, gzip, xz, or the only file in a zip or tar ` +
        "(default: a log on standard input)",
    )
    .option("--all", "show every failure, cause and unexplained item (default: the first few of each)")
    .option("--json", "print all findings, and what is unexplained, as JSON");
  addCaseOptions(command)
    .addHelpText(
      "after",
      `
The exit status is 0 whether or not a failure is found, and 2 if a flag is
wrong or the input cannot be read.

Examples:
  journalctl -u kubelet -u containerd | pullrig explain
  pullrig explain customer.tar.gz`,
    )
    .action(explain);
}
