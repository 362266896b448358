import { UsageError } from "../support/errors.js";
import { parseReference } from "../formats/image-reference.js";
import type { Machine } from "../node/machine.js";
import { invocation } from "../node/shell.js";
import { attemptOf, supervise } from "../node/supervise.js";
import type { Login } from "../../proxy/logins.js";
import { describeCall, digestsIn, type PullAttempt, type PullRequest } from "./client.js";

// docker pull has no flag for a login, and `docker login` would make requests of its own and outlast the pull.
const withConfigFromInput =
  'folder=$(mktemp -d) && cat >"$folder/config.json" && docker --config "$folder" "$@"; status=$?; rm -r "$folder"; exit $status';

/** What `docker login` would have saved. */
function configWith({ user, password }: Login, image: string): string {
  const { registry } = parseReference(image);
  const server = registry === "docker.io" ? "https://index.docker.io/v1/" : registry;
  return JSON.stringify({ auths: { [server]: { auth: Buffer.from(`${user}:${password}`).toString("base64") } } });
}

export async function pullByDocker(machine: Machine, request: PullRequest): Promise<PullAttempt> {
  const { image, timeoutMs, login, seconds, args = [] } = request;
  if (timeoutMs !== undefined) throw new UsageError("docker pull has no timeout flag. Drop clientTimeout.");
  if ((await machine.exec(["sh", "-c", "command -v docker"])).status !== 0) {
    throw new UsageError(`The node "${machine.name}" has no Docker. Boot it with lab.node({ runtime: "docker" }).`);
  }
  const docker = login ? ["sh", "-c", withConfigFromInput, "sh"] : ["docker"];
  const command = [...docker, "pull", "--quiet", ...args, image];
  const ended = await supervise(machine, invocation(command, request), {
    seconds,
    input: login && configWith(login, image),
  });
  const held =
    ended.status === 0
      ? await machine.exec(["docker", "image", "inspect", "--format", "{{.RepoDigests}}", image])
      : undefined;
  const digests = digestsIn(held?.stdout ?? "");
  const call = login && describeCall("A temporary config.json", { login });
  return { ...attemptOf(ended, ended.stderr), digests, commands: [command], call };
}
