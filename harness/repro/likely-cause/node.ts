import { posix } from "node:path";
import { readEnviron } from "../../formats/environment-file.js";
import { matchesWildcard } from "../../formats/wildcard.js";
import type { PullRecord } from "../../lab/pull-record.js";
import { placesOf, runtimeModels } from "../../diagnosis/runtimes/index.js";
import type { NodeFile, RuntimeService } from "../../diagnosis/customer.js";
import { Intake } from "../../diagnosis/read/intake.js";
import { defaultLimits } from "../../diagnosis/read/limits.js";
import { gatherFiles } from "../../diagnosis/read/node/gather.js";
import { referencesOf } from "../../diagnosis/read/node/references.js";
import { machineTree, outputOf, type MachineTree } from "./machine-tree.js";
import { Root } from "../../diagnosis/read/tree/root.js";

export interface NodeAtPull {
  service: RuntimeService;
  files: NodeFile[];
  /** The daemon's variables. Undefined if it is not running. */
  environment?: Record<string, string>;
  version: string;
}

/** systemd makes this link at each start of the unit. */
const startMark = ({ unit }: RuntimeService): string => `/run/systemd/units/invocation:${unit}`;
const printEnviron = 'cat "/proc/$(systemctl show --property=MainPID --value "$1")/environ"';

/** Whether the path matches the pattern, or is a folder on the way to it. */
function leadsTo(pattern: string, path: string): boolean {
  const names = pattern.split("/");
  return path.split("/").every((name, depth) => depth < names.length && matchesWildcard(names[depth]!, name));
}

/** A file that was removed shows in its folder's time. The step itself may have touched a folder such as /run. */
function changedAfter(
  { startedAt, endedAt }: PullRecord,
  service: RuntimeService,
  files: NodeFile[],
  tree: MachineTree,
): boolean {
  const patterns = [...placesOf(service).usual, ...referencesOf(files, { runtime: service, files })].map(
    ({ pattern }) => pattern,
  );
  const read = new Set([startMark(service), ...files.flatMap(({ path, source }) => [path, source])]);
  return [...tree.changedAt].some(([path, time]) => {
    if (read.has(path)) return time > startedAt;
    if (time <= endedAt) return false;
    const isFolder = !tree.entries.has(path.slice(1));
    return patterns.some((pattern) => leadsTo(isFolder ? posix.dirname(pattern) : pattern, path));
  });
}

/** Reads the node by `repro`'s table of places. Undefined if it may no longer be as the pull found it. */
export async function readNodeAtPull(record: PullRecord): Promise<NodeAtPull | undefined> {
  const { machine } = record;
  const { name, daemon, version: versionCommand = [name, "--version"] } = machine.runtime;
  const runtime = runtimeModels.find(({ service }) => service.name === name);
  if (!runtime || !daemon) return undefined;
  const { service } = runtime;
  const environ = await outputOf(machine, printEnviron, service.unit);
  const version = runtime.version.line.exec(String(await outputOf(machine, '"$@"', ...versionCommand)))?.[1];
  const tree = await machineTree(machine);
  const intake = new Intake(defaultLimits);
  intake.customer.runtime = service;
  intake.roots.push(new Root(tree, "", defaultLimits));
  await gatherFiles(intake);
  intake.throwProblems();
  if (!version || changedAfter(record, service, intake.customer.files, tree)) return undefined;

  const daemonStartedAt = tree.changedAt.get(startMark(service)) ?? Infinity;
  // A file's source is its path with the links resolved.
  const files = intake.customer.files.map((file) => ({
    ...file,
    changedSinceStart: (tree.changedAt.get(file.source) ?? 0) > daemonStartedAt,
  }));
  return {
    service,
    files,
    version,
    environment: environ.length > 0 ? readEnviron(String(environ).split("\0")) : undefined,
  };
}
