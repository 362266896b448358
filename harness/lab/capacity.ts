import type { MachineLimits } from "../services/protocol.js";

/** systemd, journald, containerd and the engine's shim each hold some. A few cells have two nodes. */
const inotifyInstancesPerCell = 7;
/** Left for the host's own root processes, which draw on the same limit. */
const inotifyInstancesSpared = 32;
const memoryPerCell = 128 * 1024 ** 2;
/** The host's neighbour table holds 1,024 entries by default, and two runs must fit in it. */
const mostCells = 96;

export function cellsThatFit({ inotifyInstances, freeMemoryBytes }: MachineLimits): number {
  const byInotify = (inotifyInstances - inotifyInstancesSpared) / inotifyInstancesPerCell;
  return Math.max(1, Math.floor(Math.min(mostCells, byInotify, freeMemoryBytes / memoryPerCell)));
}
