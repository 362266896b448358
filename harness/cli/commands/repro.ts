import type { Command } from "commander";
import type { ReproFlags } from "../../diagnosis/options.js";
import { versionFormsHelp } from "../arguments.js";
import { addCaseOptions, nodeFilesHelp } from "../case-options.js";

export function register(program: Command): void {
  const command = program
    .command("repro")
    .summary("find and fix a failed pull from a node's files")
    .description(
      "Rebuild a customer's node from its configuration files, reproduce its failed image pull, name the cause, and " +
        "test a fix on a fresh node.",
    )
    .argument("<path...>", nodeFilesHelp)
    .option(
      "--out <folder>",
      "the folder for report.html, note.txt, fix.diff, repro.scenario.ts and repro.json",
      "pullrig-repro",
    );
  addCaseOptions(command)
    .addHelpText(
      "after",
      `${versionFormsHelp}

Exit status:
  0  The pull works, and no log, journal or probe says otherwise.
  1  The verdict is proved, reproduced, diagnosed or ambiguous.
  2  A flag or an input is wrong. The last answer in --out is kept.
  3  There was a rig error, which is a failure of pullrig's own lab and says
     nothing about the customer's node.
  4  The verdict is cannot-tell. The answer says what to get from the node.

Examples:
  pullrig repro customer.tar.gz --image quay.io/acme/app:1
  pullrig repro bundle.yaml model-config.txt --log kubelet.log`,
    )
    .action(async (paths: string[], flags: ReproFlags) => {
      const { runRepro } = await import("../run-repro.js");
      process.exitCode = await runRepro(paths, flags);
    });
}
