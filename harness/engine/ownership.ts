import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

export const runLabel = "pullrig.run";

function fromProc(read: () => string): string {
  try {
    return read().trim();
  } catch {
    return ""; // Not Linux, or the process is gone or hidden.
  }
}

/** The fields of /proc/PID/stat that follow the command's name, which may itself hold spaces and brackets. */
function processStatus(pid: number): { state?: string; started?: string } {
  const stat = fromProc(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { state: fields[0], started: fields[19] };
}

/** A process id means something only where all of these are the same. */
function placeLabels(): Record<string, string> {
  return {
    "pullrig.owner.host": hostname(),
    "pullrig.owner.boot": fromProc(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8")),
    "pullrig.owner.pid-namespace": fromProc(() => readlinkSync("/proc/self/ns/pid")),
  };
}

/** The labels for every container and network of a run that this process owns. */
export function ownerLabels(runId: string): Record<string, string> {
  return {
    [runLabel]: runId,
    ...placeLabels(),
    "pullrig.owner.pid": String(process.pid),
    "pullrig.owner.started": processStatus(process.pid).started ?? "",
  };
}

/** "unknown" is an owner that cannot be seen from here: on another machine, boot or pid namespace. */
export function ownerState(labels: Record<string, string>): "alive" | "dead" | "unknown" {
  const pid = Number(labels["pullrig.owner.pid"]);
  const samePlace = Object.entries(placeLabels()).every(([name, value]) => labels[name] === value);
  if (!samePlace || !Number.isInteger(pid) || pid <= 0) return "unknown";
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return "dead";
  }
  const { state, started } = processStatus(pid);
  const pidReused = started !== undefined && started !== labels["pullrig.owner.started"];
  return state === "Z" || pidReused ? "dead" : "alive";
}
