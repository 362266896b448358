import type { Command } from "commander";
import { exitStatus } from "../../errors.js";
import type { Finding } from "../../host/host-checks.js";
import { colors } from "../../report/colors.js";

const paint = { ok: colors.green, note: colors.yellow, problem: colors.red };
const columnWidth = 11;

function format({ level, subject, detail, remedy }: Finding): string {
  const lines = [`${paint[level](level.padEnd(columnWidth))}${subject.padEnd(columnWidth)}${detail}`];
  return [...lines, ...(remedy?.split("\n") ?? [])].join(`\n${" ".repeat(2 * columnWidth)}`);
}

export function register(program: Command): void {
  program
    .command("doctor")
    .description("check the engine, kernel, limits, disk and images, with a remedy for each problem")
    .addHelpText(
      "after",
      "\nExits with 3 if it finds a problem. A note does not stop a run.\n\nExample:\n  pullrig doctor",
    )
    .action(async () => {
      const { diagnose } = await import("../../host/doctor.js");
      const findings = await diagnose();
      console.log(findings.map(format).join("\n"));
      if (findings.some(({ level }) => level === "problem")) process.exitCode = exitStatus.rigError;
    });
}
