import { UsageError } from "../../support/errors.js";
import type { Ask, ContainerOptions, RunningTask, StoredImage } from "../runtime.js";

async function list<Row>(ask: Ask, command: string[]): Promise<Row[]> {
  return JSON.parse(await ask(["podman", ...command, "--format", "json"])) as Row[];
}

export async function storedImages(ask: Ask, namespace?: string): Promise<StoredImage[]> {
  if (namespace !== undefined) throw new UsageError("podman has no namespaces. Call node.images() with no argument.");
  const rows = await list<{ Names?: string[] | null; Digest: string }>(ask, ["images"]);
  // An image with several names has a row for each, and every row has all the names.
  const digests = new Map(rows.flatMap(({ Names, Digest }) => (Names ?? []).map((name) => [name, Digest] as const)));
  return [...digests].map(([name, digest]) => ({ name, digest }));
}

export async function listContainers(ask: Ask): Promise<RunningTask[]> {
  const rows = await list<{ Names: [string]; Pid: number; State: string }>(ask, ["ps", "--all"]);
  return rows.map(({ Names: [name], Pid: pid, State: status }) => ({ name, pid, status }));
}

export function runCommand(_ask: Ask, image: string, options: Required<ContainerOptions>): Promise<string[]> {
  // A node may have no cgroup controllers.
  const flags = ["--pull", "never", "--network", "host", "--cgroups", "disabled", options.detach ? "--detach" : "--rm"];
  return Promise.resolve(["podman", "run", ...flags, "--name", options.name, image, ...options.command]);
}

export function killCommand(name: string): string[] {
  return ["podman", "kill", name];
}
