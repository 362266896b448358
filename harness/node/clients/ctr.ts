import type { Machine } from "../machine.js";
import { invocation } from "../shell.js";
import { loginFlag, type PullAttempt, type PullRequest } from "./client.js";

export interface StoredImage {
  name: string;
  digest: string;
}

/** The images of a containerd namespace whose content is all there. */
export async function completeImages(machine: Machine, namespace: string): Promise<StoredImage[]> {
  const table = await machine.ask(["ctr", "--namespace", namespace, "images", "check"]);
  return table.split("\n").flatMap((row) => {
    const [name = "", , digest = "", status] = row.split(/\s+/);
    return status === "complete" ? { name, digest } : [];
  });
}

export async function pullByCtr(machine: Machine, request: PullRequest): Promise<PullAttempt> {
  const { image, timeoutMs, args = [] } = request;
  const namespace = request.env?.CONTAINERD_NAMESPACE ?? "default";
  const timeout = timeoutMs === undefined ? [] : ["--timeout", `${timeoutMs}ms`];
  const command = ["ctr", ...timeout, "image", "pull", ...loginFlag("--user", request.login), ...args, image];
  // Its standard output is a progress display, drawn ten times a second.
  const { status, stderr } = await machine.exec([
    "sh",
    "-c",
    'exec "$@" >/dev/null',
    "sh",
    ...invocation(command, request),
  ]);
  const stored = status === 0 ? await completeImages(machine, namespace) : [];
  const digests = stored.filter(({ name }) => name === image).map(({ digest }) => digest);
  return { ok: status === 0, message: stderr.trim(), exitStatus: status, digests };
}
