import { attachShell } from "../engine/terminal.js";
import { defaultVersion } from "../support/versions.js";
import { exitStatus, UsageError } from "../support/errors.js";
import { indent, nameStep } from "../evidence/describe-step.js";
import { summarizeOutcome } from "../evidence/outcome-words.js";
import { resolveColumns } from "../lab/columns.js";
import { logText } from "../evidence/log-text.js";
import { cellLine, renderProblems } from "../report/terminal.js";
import { rigErrorDefinition } from "../report/terms.js";
import type { ProxyProgram } from "../services/protocol.js";
import { shellWords } from "../support/shell-words.js";
import type { ScenarioSummary } from "../lab/definition.js";
import { launch } from "../vitest/launch.js";
import { listScenarios } from "../vitest/listing.js";
import type { HeldCell } from "../vitest/run-messages.js";
import { findScenarioFiles } from "../vitest/scenario-files.js";
import { selectScenarios } from "../vitest/selection.js";
import { catchInterrupts } from "./interrupts.js";
import { withEngine } from "./with-engine.js";

export interface ShellFlags {
  containerd?: string;
  node?: string;
  proxyEngine: ProxyProgram;
}

async function chooseScenario(args: string[]): Promise<ScenarioSummary> {
  const { files, filters } = await findScenarioFiles(args);
  const matching = selectScenarios(await listScenarios(files), { filters });
  const exact = matching.filter(({ name }) => filters.includes(name));
  const [chosen, ...others] = exact.length > 0 ? exact : matching;
  if (chosen && others.length === 0) return chosen;
  const names = matching.map(({ name }) => name).join("\n");
  throw new UsageError(`${matching.length} scenarios match. Add words from the name of one:\n${indent(names)}`);
}

function hint({ result, images: [image = "IMAGE"], proxyUrl }: HeldCell, node: string): string {
  const steps = result.steps.map((step) => `${nameStep(step)}: ${summarizeOutcome(step)}`);
  const tries = [
    "systemctl cat containerd | cut -c -200",
    "xargs -0 -n 1 </proc/$(pgrep -xo containerd)/environ",
    "journalctl -u containerd -n 20",
    shellWords(["ctr", "image", "pull", image]),
    shellWords(["curl", "-i", "--proxy", proxyUrl, `https://${image.split("/")[0]}/v2/`]),
  ];
  return `${indent(steps.join("\n"))}\n\nYou are root on "${node}", as the scenario left it. Try:\n${indent(tries.join("\n"))}\nLeave with exit or Ctrl-D, which removes the lab.\n`;
}

async function visit(held: HeldCell, wanted: string | undefined): Promise<void> {
  const node = held.nodes.find(({ name }) => wanted === undefined || name === wanted);
  if (!node) {
    const names = held.nodes.map(({ name }) => name).join(", ");
    throw new UsageError(
      names ? `There is no node "${wanted}". Choose from: ${names}.` : "The scenario boots no node. Choose another.",
    );
  }
  console.log(renderProblems([held.result])[0] ?? cellLine(held.result));
  console.log(logText(hint(held, node.name)));
  await withEngine(({ docker }) => attachShell(docker.getContainer(node.containerId)));
}

/** Runs one cell, and keeps it open for as long as the user's shell lasts. Returns the exit status. */
export async function openShell(args: string[], flags: ShellFlags): Promise<number> {
  const columns = await resolveColumns(flags.containerd ?? defaultVersion.label, console.log);
  if (columns.length > 1) throw new UsageError("A shell opens on one node. Give --containerd one version.");
  const { path, name } = await chooseScenario(args);
  console.log(logText(`Running "${name}"`));

  let status: number = exitStatus.rigError;
  let visited: Promise<void> | undefined;
  const end = (): void => run.interrupt();
  const interrupts = catchInterrupts(end);
  const plan = { filters: [], names: [name], columns, proxyProgram: flags.proxyEngine, hold: true };
  const run = launch({ files: [path], plan }, (event) => {
    if (event.type === "progress") console.log(logText(event.line));
    if (event.type === "held") {
      status = exitStatus.ok;
      visited = visit(event.cell, flags.node);
      visited.then(end, end);
    }
    if (event.type === "finished" && !visited) {
      console.log(`${cellLine(event.result)}\n${indent(logText(event.result.reason ?? ""))}`);
      if (event.result.verdict === "rig-error") console.log(rigErrorDefinition);
      if (event.result.verdict === "skipped") status = exitStatus.usage;
    }
  });
  await run.ended.finally(() => interrupts.release());
  await visited;
  return interrupts.status ?? status;
}
