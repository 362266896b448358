import type { Command } from "commander";
import { proxyEngineOption } from "../arguments.js";
import type { ShellFlags } from "../open-shell.js";

export function register(program: Command): void {
  program
    .command("shell")
    .description("run one scenario, then open a shell on its node with the lab still up")
    .argument("<scenario...>", "a file, words from the scenario's name, or both; they must choose one scenario")
    .option("--containerd <version>", "one version, in any form that run takes (default: 1.7)")
    .option("--node <name>", "which node, if the scenario has several (default: the first)")
    .addOption(proxyEngineOption())
    .addHelpText("after", '\nExample:\n  pullrig shell "1a ctr uses" --containerd 2.1')
    .action(async (args: string[], flags: ShellFlags) => {
      const { openShell } = await import("../open-shell.js");
      process.exitCode = await openShell(args, flags);
    });
}
