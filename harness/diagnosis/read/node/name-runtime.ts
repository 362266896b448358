import { requireOneOf } from "../../../support/errors.js";
import { unitFolders } from "../../../formats/systemd/load-order.js";
import { depthBelow } from "../../../formats/wildcard.js";
import type { LoggedFailure } from "../log/index.js";
import { assumedRuntime, runtimeModels } from "../../runtimes/index.js";
import type { Service } from "../../customer.js";
import { under } from "../../places.js";
import { unitsOf, type NodeSigns, type RuntimeModel } from "../../runtimes/model.js";
import type { Intake } from "../intake.js";
import { skim } from "../text.js";

/** What names the runtime, besides the files. */
export interface RuntimeEvidence {
  /** `--runtime`. */
  stated?: string;
  /** The user named a client that talks only to containerd. */
  needsContainerd?: boolean;
  logged?: LoggedFailure;
}

/** `collect` records each running daemon's variables here, under its unit's name. */
export const runningFolder = "/.pullrig/running";

async function signsIn({ roots, loose, customer }: Intake): Promise<NodeSigns> {
  const wanted = runtimeModels.flatMap(({ signFiles = [] }) => signFiles);
  const contents = new Map([...loose, ...customer.files].map(({ path, content }) => [path, content]));
  for (const root of roots)
    for (const [path, { content }] of await root.read(wanted.flatMap((one) => root.glob(one))))
      contents.set(path, content);
  const linesOf = (path: string): string[] => skim(contents.get(path) ?? Buffer.alloc(0));
  const placed = [...loose, ...customer.files].flatMap(({ path }) => path ?? []);
  const find = (...patterns: string[]): string[] =>
    patterns.flatMap((pattern) => [
      ...roots.flatMap((root) => root.glob(pattern)),
      ...placed.filter((path) => depthBelow(pattern, path) === 0),
    ]);
  return { find, linesOf, hasUnit: (unit) => find(...under(unitFolders, unit, `${unit}.d/*`)).length > 0 };
}

/** Those that the option or the log's words leave open, the likeliest first. */
export function possibleRuntimes({ stated, needsContainerd, logged }: RuntimeEvidence): RuntimeModel[] {
  const known = runtimeModels.map(({ service }) => service.name).sort();
  const names = stated ? [requireOneOf("--runtime", stated, known)] : (logged?.runtimes ?? []);
  const named = names.flatMap((name) => runtimeModels.filter(({ service }) => service.name === name));
  if (named.length > 0) return named;
  const all = [assumedRuntime, ...runtimeModels.filter((other) => other !== assumedRuntime)];
  return needsContainerd ? all.filter(({ labRuntime }) => labRuntime === "containerd") : all;
}

/** The runtime that pulled, and its unit: by the option, then the log, then what runs, then the files. */
export async function nameRuntime(intake: Intake, evidence: RuntimeEvidence): Promise<Service> {
  const node = await signsIn(intake);
  const runs = (unit: string): boolean => node.find(`${runningFolder}/${unit}`).length > 0;
  const possible = possibleRuntimes(evidence);
  const present = runtimeModels.filter((runtime) => possible.includes(runtime) && runtime.isOn(node));
  const runtime = present.find((one) => unitsOf(one).some(runs)) ?? present[0] ?? possible[0]!;

  const units = unitsOf(runtime);
  const unit =
    runtime.chooseUnit?.(node, evidence.logged) ??
    units.find((one) => one === evidence.logged?.unit) ??
    units.find(runs) ??
    units.find((one) => node.hasUnit(one));
  const { name } = runtime.service;
  const others = present.filter((other) => other !== runtime).map(({ service }) => service.name);
  if (others.length > 0 && !evidence.logged?.runtimes) {
    const note = `The node has files of ${others.join(" and ")} too, and ${name} is assumed to be the one that pulls. Use --runtime to choose another.`;
    intake.note("assumptions", note);
  }
  return { name, unit: unit ?? runtime.service.unit, ...(evidence.logged && runtime.toldBy?.(evidence.logged)) };
}
