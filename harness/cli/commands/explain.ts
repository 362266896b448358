import type { Command } from "commander";
import { UsageError } from "../../errors.js";

async function explain(file: string | undefined, { all = false }: { all?: boolean }): Promise<void> {
  if (file === undefined && process.stdin.isTTY)
    throw new UsageError("Give a log as a file or on standard input, as in `journalctl -u kubelet | pullrig explain`.");
  const [{ readLog }, { readCatalogue }, { explainLog }] = await Promise.all([
    import("../../explain/read-log.js"),
    import("../../explain/causes.js"),
    import("../../explain/explain.js"),
  ]);
  console.log(explainLog(await readLog(file ?? "-"), readCatalogue(), all));
}

export function register(program: Command): void {
  program
    .command("explain")
    .description("name the pull failures in a log and their likely causes, with no engine")
    .argument("[file]", "a log, plain, compressed or zipped (default: standard input)")
    .option("--all", "show every failure and every known cause")
    .addHelpText("after", "\nExample:\n  journalctl -u kubelet -u containerd | pullrig explain")
    .action(explain);
}
