// containerd logs about a hundred such lines at each start, and none of them bears on a pull.
const chatter =
  /^\S+ containerd\[\d+\]: time="[^"]*" level=(info msg="?(?!Pull|trying|fetch|stop pull|RunPod|starting containerd|containerd succ)|warning msg="(failed to load plugin|could not use snapshotter|skip loading|The image .* is not unpacked)|error msg="failed to (load cni|initialize a tracing)).*\n?/gm;

export function withoutChatter(journal: string): string {
  return journal.replace(chatter, "");
}
