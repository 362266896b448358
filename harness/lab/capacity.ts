import type { Engine } from "../engine/connect.js";
import { runLabel } from "../engine/ownership.js";
import { RigError, UsageError } from "../support/errors.js";
import type { MachineLimits } from "../services/protocol.js";

/** systemd, journald, containerd and the engine's shim each hold some. A few labs have two nodes. */
const inotifyInstancesPerLab = 7;
/** Left for the host's own root processes, which draw on the same limit. */
const inotifyInstancesSpared = 32;
const memoryPerLab = 128 * 1024 ** 2;
/** The host's neighbour table holds 1,024 entries by default, and two runs must fit in it. */
const mostLabs = 96;

export interface OtherRuns {
  runs: number;
  nodes: number;
}

/** Stands in for the machine's limit, where other programs hold many instances. */
export function inotifySetting(env = process.env): number | undefined {
  const value = env.PULLRIG_INOTIFY_INSTANCES?.trim();
  if (!value) return undefined;
  if (/^\d+$/.test(value)) return Number(value);
  throw new UsageError("PULLRIG_INOTIFY_INSTANCES must be a whole number, such as 128.");
}

export function requireRoomForOneLab({ inotifyInstances }: MachineLimits): void {
  if (inotifyInstances >= inotifyInstancesPerLab) return;
  throw new RigError(
    `A cell needs ${inotifyInstancesPerLab} inotify instances, and the limit (or PULLRIG_INOTIFY_INSTANCES) is ${inotifyInstances}.`,
  );
}

/** An equal share of the machine, but no more than the other runs have left free. */
export function labsThatFit({ inotifyInstances, freeMemoryBytes }: MachineLimits, others: OtherRuns): number {
  const byInotify = (inotifyInstances - inotifyInstancesSpared) / inotifyInstancesPerLab;
  const all = Math.min(byInotify, freeMemoryBytes / memoryPerLab);
  return Math.max(1, Math.floor(Math.min(mostLabs, all / (others.runs + 1), all - others.nodes)));
}

export async function otherRuns({ docker }: Engine, runId: string): Promise<OtherRuns> {
  const filters = { label: [runLabel] };
  const isOthers = ({ Labels }: { Labels?: Record<string, string> }): boolean => Labels?.[runLabel] !== runId;
  const runs = (await docker.listNetworks({ filters })).filter(isOthers).length;
  if (runs === 0) return { runs, nodes: 0 };
  const containers = (await docker.listContainers({ filters })).filter(isOthers);
  return { runs, nodes: containers.filter(({ Names }) => /-node\d+$/.test(Names[0] ?? "")).length };
}
