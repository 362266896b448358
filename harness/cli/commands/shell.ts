import type { Command } from "commander";
import { defaultVersion } from "../../support/versions.js";
import { proxyEngineOption, versionFormsHelp } from "../arguments.js";
import type { ShellFlags } from "../open-shell.js";

export function register(program: Command): void {
  program
    .command("shell")
    .summary("run one scenario, then open a shell on its node")
    .description(
      "Run one scenario, then open a root shell on its node. The proxy, the registry and the firewall keep running " +
        "until you leave the shell.",
    )
    .argument(
      "<scenario...>",
      "a scenario file, words from the scenario's name, or both; they must select one scenario",
    )
    .option("--containerd <version>", `the one containerd version to run on (default: ${defaultVersion.label})`)
    .option("--node <name>", "the node to open the shell on, if the scenario boots several (default: the first)")
    .addOption(proxyEngineOption())
    .addHelpText("after", `${versionFormsHelp}\n\nExample:\n  pullrig shell "1a ctr uses" --containerd 2.1`)
    .action(async (args: string[], flags: ShellFlags) => {
      const { openShell } = await import("../open-shell.js");
      process.exitCode = await openShell(args, flags);
    });
}
