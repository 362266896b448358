import type { Ask, ContainerOptions, RunningTask, StoredImage } from "../runtime.js";

/** ctr's images are in the namespace `default`, and CRI's in `k8s.io`. */
export async function completeImages(ask: Ask, namespace = "default"): Promise<StoredImage[]> {
  // It prints its table and then fails if any image is for another platform. Only a daemon that is down fails the list too.
  const check = 'ctr --namespace "$1" images check 2>/dev/null || ctr --namespace "$1" images list >/dev/null';
  const table = await ask(["sh", "-c", check, "sh", namespace]);
  return table.split("\n").flatMap((row) => {
    const [name = "", , digest = "", status] = row.split(/\s+/);
    return status === "complete" ? { name, digest } : [];
  });
}

export async function runCommand(ask: Ask, image: string, options: Required<ContainerOptions>): Promise<string[]> {
  // A node may have no cgroup controllers, and from 1.6 ctr asks for CPU shares unless told not to.
  const shares = (await ask(["ctr", "run", "--help"])).includes("--cpu-shares") ? ["--cpu-shares", "0"] : [];
  const ending = options.detach ? ["--detach", "--null-io"] : ["--rm"];
  return ["ctr", "run", ...shares, "--net-host", ...ending, image, options.name, ...options.command];
}

export function killCommand(name: string): string[] {
  return ["ctr", "tasks", "delete", "--force", name];
}

export async function listTasks(ask: Ask): Promise<RunningTask[]> {
  const [, ...rows] = (await ask(["ctr", "tasks", "list"])).trim().split("\n");
  return rows.map((row) => {
    const [name = "", pid, status = ""] = row.split(/\s+/);
    return { name, pid: Number(pid), status };
  });
}

export async function holdsPartialDownload(ask: Ask): Promise<boolean> {
  return (await ask(["ctr", "--namespace", "k8s.io", "content", "active"])).includes("sha256:");
}
