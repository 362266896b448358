// containerd logs about a hundred lines at each start that have no bearing on a pull, and 1.4 as many again as it stops.
const chatter = [
  / containerd\[\d+\]: .* level=info msg=(?!"?(Pull|trying|fetch|stop pull|RunPod|starting containerd))/,
  / containerd\[\d+\]: .* msg="(failed to load plugin|could not use snapshotter|failed to (re)?load cni|failed to initialize a tracing)/,
  / containerd\[\d+\]: .* msg="(Configuration migrated|Ignoring unknown key.*(disable_cgroup|restrict_oom))/,
  /containerd\.service: .*\/sbin\/modprobe/,
  /systemd\[1\]: \S+\.mount: (Deactivated successfully|Succeeded)/,
];

const routine = /systemd\[1\]: (Reload|Stopp|Starting|\S+ (Deactivated successfully|Succeeded|Consumed))/;

export function withoutChatter(journal: string): string {
  return journal
    .split("\n")
    .filter((line) => !chatter.some((pattern) => pattern.test(line)))
    .join("\n");
}

/** The lines that can say why a unit failed, without their times. */
export function failureLines(journal: string): string {
  return withoutChatter(journal)
    .split("\n")
    .filter((line) => !routine.test(line))
    .map((line) => line.replace(/^[\d:.]+ /, ""))
    .join("\n");
}
