import { UsageError } from "../errors.js";
import type { Machine } from "../node/machine.js";
import { invocation } from "../node/shell.js";
import { digestsIn, loginFlag, type PullAttempt, type PullRequest } from "./client.js";

export async function pullByPodman(machine: Machine, request: PullRequest): Promise<PullAttempt> {
  const { image, timeoutMs, args = [] } = request;
  if (timeoutMs !== undefined) throw new UsageError("podman pull has no deadline of its own. Drop clientTimeout.");
  if ((await machine.exec(["test", "-x", "/usr/bin/podman"])).status !== 0) {
    throw new UsageError(`The node "${machine.name}" has no podman. Boot it with lab.node({ tools: ["podman"] }).`);
  }
  // podman would wait out each time-out four times. A later --retry in args wins.
  const { status, stderr } = await machine.exec(
    invocation(
      ["podman", "pull", "--quiet", "--retry", "0", ...loginFlag("--creds", request.login), ...args, image],
      request,
    ),
  );
  const held =
    status === 0
      ? await machine.exec(["podman", "image", "inspect", "--format", "{{.RepoDigests}}", image])
      : undefined;
  return { ok: status === 0, message: stderr.trim(), exitStatus: status, digests: digestsIn(held?.stdout ?? "") };
}
