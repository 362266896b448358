import { requireOneOf } from "../../../support/errors.js";
import { unitFolders } from "../../../formats/systemd/load-order.js";
import { depthBelow } from "../../../formats/wildcard.js";
import { errorsOfJournals, type LoggedFailure } from "../log/index.js";
import { assumedRuntime, runtimeModels } from "../../runtimes/index.js";
import type { RuntimeService } from "../../customer.js";
import { under } from "../../places.js";
import { unitsOf, type NodeSigns, type RuntimeModel } from "../../runtimes/model.js";
import type { Intake } from "../intake.js";
import { skim } from "../text.js";
import { journalPatterns, newestOf } from "./journals.js";
import { layoutOf, swapRoots } from "./layout.js";

/** What names the runtime, besides the files. */
export interface RuntimeEvidence {
  /** `--runtime`. */
  stated?: string;
  /** The user named a client that talks only to containerd. */
  needsContainerd?: boolean;
  logged?: LoggedFailure;
  /** `--log`, which may lie among the node's files. */
  logPath?: string;
  /** `--image`. */
  image?: string;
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

/** The runtimes that `--runtime` or the log's wording leaves possible, the likeliest first. */
export function possibleRuntimes({ stated, needsContainerd, logged }: RuntimeEvidence): RuntimeModel[] {
  const known = runtimeModels.map(({ service }) => service.name).sort();
  const names = stated ? [requireOneOf("--runtime", stated, known)] : (logged?.runtimes ?? []);
  const named = names.flatMap((name) => runtimeModels.filter(({ service }) => service.name === name));
  if (named.length > 0) return named;
  const all = [assumedRuntime, ...runtimeModels.filter((other) => other !== assumedRuntime)];
  return needsContainerd ? all.filter(({ labRuntime }) => labRuntime === "containerd") : all;
}

interface JournalErrors {
  runtime: RuntimeModel;
  unit: string;
  logged?: LoggedFailure;
  errors: LoggedFailure[];
}

/** The errors that still stand in the journal of each of these runtimes' units. */
async function errorsOfEach(runtimes: RuntimeModel[], { roots }: Intake, image?: string): Promise<JournalErrors[]> {
  const found: JournalErrors[] = [];
  for (const runtime of runtimes)
    for (const unit of unitsOf(runtime))
      for (const root of roots) {
        const [journal] = (await root.read(journalPatterns(unit).flatMap((pattern) => root.glob(pattern)))).values();
        if (journal) found.push({ runtime, unit, ...errorsOfJournals([newestOf(journal.content, unit)], image) });
      }
  return found;
}

/** The runtime that pulled, and its unit: by the option, then the log, then a journal's failure, what runs and the files. */
export async function nameRuntime(intake: Intake, evidence: RuntimeEvidence): Promise<RuntimeService> {
  const { customer } = intake;
  let node = await signsIn(intake);
  const isOn = (runtime: RuntimeModel): boolean => runtime.isOn(node) || layoutOf(runtime, node) !== undefined;
  const runs = (unit: string): boolean => node.find(`${runningFolder}/${unit}`).length > 0;
  const possible = possibleRuntimes(evidence);
  const installed = runtimeModels.filter((one) => isOn(one) || unitsOf(one).some((unit) => node.hasUnit(unit)));
  const present = installed.filter((runtime) => possible.includes(runtime) && isOn(runtime));
  const likeliest = present.find((one) => unitsOf(one).some(runs)) ?? present[0] ?? possible[0]!;

  // A log that somebody chose takes the place of every journal.
  const hasChoice = !evidence.logged && installed.some((one) => one !== likeliest);
  const journals = hasChoice ? await errorsOfEach(installed, intake, evidence.image ?? customer.probe?.image) : [];
  const failing = journals.filter(({ runtime, logged }) => logged && possible.includes(runtime));
  const failed = failing.find(({ runtime }) => runtime === likeliest) ?? failing[0];
  const runtime = failed?.runtime ?? likeliest;
  const otherErrors = journals.filter((one) => one.runtime !== runtime).flatMap(({ errors }) => errors);
  if (otherErrors.length > 0) customer.otherRuntimesErrors = otherErrors;

  // `collect` records only the system's journals, so a failure in one is that of the system's daemon.
  const layout = failed ? undefined : layoutOf(runtime, node, evidence.logged);
  if (layout) {
    swapRoots(intake, layout);
    node = await signsIn(intake);
  }
  const units = unitsOf(runtime);
  const unit =
    runtime.chooseUnit?.(node, evidence.logged ?? failed?.logged) ??
    units.find((one) => one === (evidence.logged ?? failed)?.unit) ??
    units.find(runs) ??
    units.find((one) => node.hasUnit(one));
  const { name } = runtime.service;
  const others = installed.filter((other) => other !== runtime && possible.includes(other));
  // A failed start does not show that anybody pulls with that runtime.
  const isShown = failed ? !failed.logged?.notAPull : units.includes(evidence.logged?.unit ?? "");
  if (others.length > 0 && !isShown) {
    const names = others.map(({ service }) => service.name).join(" and ");
    customer.runtimeGuess = `The node has files of ${names} too, and ${name} is assumed to be the one that pulls. Use --runtime to choose another.`;
    intake.note("assumptions", customer.runtimeGuess);
  }
  return {
    name,
    unit: unit ?? runtime.service.unit,
    ...(layout && { layout }),
    ...(evidence.logged && runtime.toldBy?.(evidence.logged)),
  };
}
