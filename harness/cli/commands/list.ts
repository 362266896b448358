import type { Command } from "commander";
import { anyVersion } from "../../evidence/results.js";
import { logText, oneLine } from "../../report/log-text.js";

async function list(args: string[]): Promise<void> {
  const [{ displayPath, findScenarioFiles }, { listScenarios }, { selectScenarios }] = await Promise.all([
    import("../../vitest/scenario-files.js"),
    import("../../vitest/listing.js"),
    import("../../vitest/selection.js"),
  ]);
  const { files, filters } = await findScenarioFiles(args);
  const scenarios = selectScenarios(await listScenarios(files), { filters });
  const lines = scenarios.flatMap(({ path, name, options: { containerd } }, index) => {
    const versions = containerd === anyVersion ? " (runs once)" : containerd ? ` (containerd ${containerd})` : "";
    return [...(path === scenarios[index - 1]?.path ? [] : [displayPath(path)]), `  ${oneLine(name)}${versions}`];
  });
  console.log(logText(lines.join("\n")));
}

export function register(program: Command): void {
  program
    .command("list")
    .description("list scenarios, with no engine")
    .argument("[filter or path...]", "as for run")
    .addHelpText("after", "\nExample:\n  pullrig list incidents")
    .action(list);
}
