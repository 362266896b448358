import type { Command } from "commander";
import { exitStatus } from "../../support/errors.js";
import type { HostFinding } from "../../host/host-checks.js";
import { colors } from "../../report/colors.js";

const paint = { ok: colors.green, note: colors.yellow, problem: colors.red };
const columnWidth = 11;

function format({ level, subject, detail, remedy }: HostFinding): string {
  const lines = [`${paint[level](level.padEnd(columnWidth))}${subject.padEnd(columnWidth)}${detail}`];
  return [...lines, ...(remedy?.split("\n") ?? [])].join(`\n${" ".repeat(2 * columnWidth)}`);
}

export function register(program: Command): void {
  program
    .command("doctor")
    .summary("check that this machine can run the lab")
    .description(
      "Check the Docker engine, the kernel, the inotify limits, the free disk space and the lab's images, and say " +
        "how to fix each problem.",
    )
    .addHelpText(
      "after",
      `
Each check is "ok", a "note" that does not stop a run, or a "problem". The exit
status is 3 if there is a problem, and 0 otherwise.

Example:
  pullrig doctor`,
    )
    .action(async () => {
      const { examineHost } = await import("../../host/doctor.js");
      const findings = await examineHost();
      console.log(findings.map(format).join("\n"));
      if (findings.some(({ level }) => level === "problem")) process.exitCode = exitStatus.rigError;
    });
}
