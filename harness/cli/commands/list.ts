import type { Command } from "commander";
import { anyVersion } from "../../evidence/results.js";
import { logText, oneLine } from "../../evidence/log-text.js";
import { scenariosArgument } from "../arguments.js";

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
    .summary("list scenarios without running them")
    .description(
      "List the scenarios that `pullrig run` would run with the same arguments. This needs no Docker engine.",
    )
    .addArgument(scenariosArgument())
    .addHelpText("after", "\nExample:\n  pullrig list incidents")
    .action(list);
}
