import type { Machine } from "../node/machine.js";
import { invocation } from "../node/shell.js";
import { attemptOf, supervise } from "../node/supervise.js";
import { completeImages } from "../runtimes/containerd/ctr.js";
import { loginFlag, type PullAttempt, type PullRequest } from "./client.js";

export async function pullByCtr(machine: Machine, request: PullRequest): Promise<PullAttempt> {
  const { image, timeoutMs, local, seconds } = request;
  // A ctr that lacks the flag always fetches by itself.
  const needsFlag = local && (await machine.exec(["ctr", "image", "pull", "--help"])).stdout.includes("--local");
  const args = [...(needsFlag ? ["--local"] : []), ...(request.args ?? [])];
  const timeout = timeoutMs === undefined ? [] : ["--timeout", `${timeoutMs}ms`];
  const command = ["ctr", ...timeout, "image", "pull", ...loginFlag("--user", request.login), ...args, image];
  // Its standard output is a progress display, drawn ten times a second.
  const quietly = ["sh", "-c", 'exec "$@" >/dev/null', "sh", ...invocation(command, request)];
  const ended = await supervise(machine, quietly, { seconds });
  const stored = ended.status === 0 ? await completeImages(machine.query, request.env?.CONTAINERD_NAMESPACE) : [];
  const digests = stored.filter(({ name }) => name === image).map(({ digest }) => digest);
  return { ...attemptOf(ended, ended.stderr), digests, commands: [command] };
}
