// A small image store. It is a tmpfs with a size, so it takes nothing from the engine's disk when it fills.
import type { Runtime } from "../runtimes/runtime.js";
import { UsageError } from "../support/errors.js";
import type { Machine } from "./machine.js";

const unitBytes = { MB: 1000 ** 2, MiB: 1024 ** 2, GB: 1000 ** 3, GiB: 1024 ** 3 };

/**
 * The size of a tmpfs at /var/lib/containerd, or for podman at /var/lib/containers. Docker has a second one of the same
 * size at /var/lib/docker. The node's other files are on the engine's disk.
 */
export type DiskSize = `${number}${keyof typeof unitBytes}`;

export function diskBytes(size: DiskSize): number {
  const [, count, unit] = /^([\d.]+) ?([MG]i?B)$/.exec(String(size)) ?? [];
  const bytes = Math.round(Number(count) * unitBytes[unit as keyof typeof unitBytes]);
  if (Number.isSafeInteger(bytes) && bytes >= unitBytes.MB) return bytes;
  throw new UsageError(`${JSON.stringify(size)} is not a disk's size. Give 1MB or more, such as "16MB" or "1GiB".`);
}

/** The same runtime, with all its images on file systems that can be given a size. */
export function withSizableStore(runtime: Runtime): Runtime {
  const { dataFolders, storeOnRoot } = runtime;
  return storeOnRoot ? { ...runtime, dataFolders: [...dataFolders, storeOnRoot], storeOnRoot: undefined } : runtime;
}

export async function resizeDisk(machine: Machine, bytes: number): Promise<void> {
  const { dataFolders, storeOnRoot } = machine.runtime;
  if (storeOnRoot)
    throw new UsageError(`"${machine.name}" has no disk of its own. Boot it with lab.node({ disk: "16MB" }).`);
  // All are measured first, so that a refusal changes none.
  const script = `size=$1; shift
    for folder; do
      used=$(($(stat -f -c '(%b - %f) * %S' "$folder")))
      [ "$used" -le "$size" ] || { echo "$folder holds $used bytes. Give a larger size." >&2; exit 1; }
    done
    for folder; do mount -o "remount,size=$size" "$folder" || exit; done`;
  const command = ["sh", "-c", script, "sh", String(bytes), ...dataFolders];
  const { status, stderr } = await machine.exec(command, { mayPrecedeDaemon: true });
  if (status !== 0) throw new UsageError(`Could not size the disk of "${machine.name}": ${stderr.trim()}`);
}
