import type { Command } from "commander";
import { exitStatus } from "../support/errors.js";

/** Lets a command go on when its output is closed or full. A reader that has left, as `head` does, is no error. */
export function surviveLostOutput(program: Command): void {
  let lost = false;
  let writesFiles = false;
  program.hook("preAction", (_, command) => void (writesFiles = "out" in command.opts()));
  process.stderr.on("error", () => undefined);
  process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
    if (code === "EPIPE" || lost) return;
    lost = true;
    console.error(`pullrig: The output cannot be written (${message}). Free some space, or send it elsewhere.`);
  });
  // A command with result files keeps the status that they call for. Any other has lost its answer.
  process.on("exit", () => {
    if (lost && !writesFiles) process.exitCode ||= exitStatus.rigError;
  });
}
