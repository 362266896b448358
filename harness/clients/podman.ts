import { UsageError } from "../support/errors.js";
import type { Machine } from "../node/machine.js";
import { invocation } from "../node/shell.js";
import { attemptOf, supervise } from "../node/supervise.js";
import { digestsIn, loginFlag, type PullAttempt, type PullRequest } from "./client.js";

const commandNotFound = 127;

export async function pullByPodman(machine: Machine, request: PullRequest): Promise<PullAttempt> {
  const { image, timeoutMs, seconds, args = [] } = request;
  if (timeoutMs !== undefined) throw new UsageError("podman pull has no timeout flag. Drop clientTimeout.");
  const help = await machine.exec(["env", "podman", "pull", "--help"]);
  if (help.status === commandNotFound) {
    throw new UsageError(`The node "${machine.name}" has no podman. Boot it with lab.node({ runtime: "podman" }).`);
  }
  // podman would wait out each time-out four times. Before version 5 it cannot be told not to. A --retry in args wins.
  const once = help.stdout.includes("--retry ") ? ["--retry", "0"] : [];
  const command = ["podman", "pull", "--quiet", ...once, ...loginFlag("--creds", request.login), ...args, image];
  const ended = await supervise(machine, invocation(command, request), { seconds });
  const held =
    ended.status === 0
      ? await machine.exec(["podman", "image", "inspect", "--format", "{{.RepoDigests}}", image])
      : undefined;
  const digests = digestsIn(held?.stdout ?? "");
  return { ...attemptOf(ended, ended.stderr), digests, commands: [command] };
}
