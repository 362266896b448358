import { requireKnownOptions } from "../errors.js";
import type { Machine } from "./machine.js";

export interface ContainerOptions {
  name?: string;
  /** In place of the image's own, which sleeps. */
  command?: readonly string[];
  /** Returns once it runs. Otherwise the outcome has its output and exit status. */
  detach?: boolean;
}

export interface RunningTask {
  name: string;
  pid: number;
  /** As containerd says it, such as RUNNING or STOPPED. */
  status: string;
}

export async function ctrRunCommand(machine: Machine, image: string, options: ContainerOptions): Promise<string[]> {
  requireKnownOptions("node.runContainer()", options, ["name", "command", "detach"]);
  const { name = "container", command = [], detach = false } = options;
  // A node may have no cgroup controllers, and from 1.6 ctr asks for CPU shares unless told not to.
  const shares = (await machine.ask(["ctr", "run", "--help"])).includes("--cpu-shares") ? ["--cpu-shares", "0"] : [];
  return [
    "ctr",
    "run",
    ...shares,
    "--net-host",
    ...(detach ? ["--detach", "--null-io"] : ["--rm"]),
    image,
    name,
    ...command,
  ];
}

export async function listTasks(machine: Machine): Promise<RunningTask[]> {
  const [, ...rows] = (await machine.ask(["ctr", "tasks", "list"])).trim().split("\n");
  return rows.map((row) => {
    const [name = "", pid, status = ""] = row.split(/\s+/);
    return { name, pid: Number(pid), status };
  });
}
