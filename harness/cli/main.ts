import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { exitStatus, RigError, UsageError } from "../support/errors.js";
import { describeCrash } from "../formats/secrets/crashes.js";
import { redactAnyLab, Redactor } from "../formats/secrets/redactor.js";
import { packagePath } from "../support/paths.js";
import { logText } from "../evidence/log-text.js";
import * as clean from "./commands/clean.js";
import * as collect from "./commands/collect.js";
import * as doctor from "./commands/doctor.js";
import * as explain from "./commands/explain.js";
import * as images from "./commands/images.js";
import * as list from "./commands/list.js";
import * as merge from "./commands/merge.js";
import * as proxy from "./commands/proxy.js";
import * as repro from "./commands/repro.js";
import * as run from "./commands/run.js";
import * as shell from "./commands/shell.js";
import * as setup from "./commands/setup.js";
import { withdrawReportsOf } from "./earlier-reports.js";
import { surviveLostOutput } from "./lost-output.js";
import { programHelp } from "./program-help.js";
import { heedRepeatedFlags } from "./repeated-flags.js";

const { version, description } = JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as {
  version: string;
  description: string;
};

const args = process.argv.slice(2);

/** Prints an error that ends the command, and gives the exit status for it. */
function report(error: unknown): number {
  const isExpected = error instanceof UsageError || error instanceof RigError;
  if (!isExpected) new Redactor().learnFromWords(args);
  const withoutMessages = args[0] === "repro" || args[0] === "explain";
  const text = isExpected ? redactAnyLab(error.message) : describeCrash(error, { withoutMessages });
  console.error(`pullrig: ${logText(text)}`);
  return error instanceof UsageError ? exitStatus.usage : exitStatus.rigError;
}

// Node would print the error as it is, and exit with the status of a failed expectation.
for (const event of ["uncaughtException", "unhandledRejection"] as const)
  process.on(event, (error: unknown) => process.exit(run.statusForBisect(args, report(error))));

const program = new Command("pullrig").description(description).version(version).exitOverride().showHelpAfterError();
// A misspelt option is quoted back, and may hold a login.
program.configureOutput({ outputError: (text, write) => write(logText(redactAnyLab(text))) });
program.addHelpText("after", programHelp);
for (const command of [run, list, shell, collect, repro, explain, merge, proxy, setup, doctor, images, clean])
  command.register(program);
heedRepeatedFlags(program);
surviveLostOutput(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.exitCode = report(error);
  else if (error.exitCode !== 0) {
    process.exitCode = exitStatus.usage;
    await withdrawReportsOf(args);
  }
}
process.exitCode = run.statusForBisect(args, process.exitCode);
