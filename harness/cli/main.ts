import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { exitStatus, messageOf, RigError, UsageError } from "../errors.js";
import { packagePath } from "../paths.js";

const { version, description } = JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as {
  version: string;
  description: string;
};

const program = new Command("pullrig").description(description).version(version).exitOverride().showHelpAfterError();

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? exitStatus.ok : exitStatus.usage;
  } else {
    const expected = error instanceof UsageError || error instanceof RigError;
    console.error(`pullrig: ${!expected && error instanceof Error ? error.stack : messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? exitStatus.usage : exitStatus.rigError;
  }
}
