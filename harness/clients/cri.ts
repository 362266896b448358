import { randomUUID } from "node:crypto";
import { UsageError } from "../errors.js";
import type { Machine } from "../node/machine.js";
import { digestsIn, type PullAttempt, type PullRequest } from "./client.js";
import { CriConnection, CriRefusal } from "./cri/connection.js";

export interface SandboxAttempt extends PullAttempt {
  started: boolean;
}

// The node's own network, since the lab has no CNI plugin.
const hostNetwork = { securityContext: { namespaceOptions: { network: 2 } } };

function refusalOf(error: unknown): string {
  if (error instanceof CriRefusal) return error.message;
  throw error;
}

async function attempt(machine: Machine, work: (cri: CriConnection) => Promise<PullAttempt>): Promise<PullAttempt> {
  return CriConnection.use(machine, work).catch((error: unknown) => ({
    ok: false,
    message: refusalOf(error),
    digests: [],
  }));
}

/** Pulls as the kubelet does. The daemon fetches, so the client's own variables have no effect. */
export async function pullByCri(
  machine: Machine,
  { image, timeoutMs, args, login }: PullRequest,
): Promise<PullAttempt> {
  if (args?.length) throw new UsageError('A pull by CRI has no flags. Drop "args", or add client: "ctr".');
  return attempt(machine, async (cri) => {
    await cri.call(
      "PullImage",
      { image: { image }, auth: login && { username: login.user, password: login.password } },
      timeoutMs,
    );
    const status = await cri.call("ImageStatus", { image: { image } });
    return { ok: true, message: "", digests: digestsIn(status.image?.repoDigests.join() ?? "") };
  });
}

export async function runSandbox(machine: Machine, timeoutMs?: number): Promise<SandboxAttempt> {
  const config = { metadata: { name: "pod", uid: randomUUID(), namespace: "default" }, linux: hostNetwork };
  const outcome = await attempt(machine, async (cri) => {
    const message = await cri.call("RunPodSandbox", { config }, timeoutMs).then(() => "", refusalOf);
    const { images } = await cri.call("ListImages", {});
    const digests = digestsIn(images.flatMap(({ repoDigests }) => repoDigests).join());
    const failedOnImage = machine.runtimePart("cri", "node.sandbox()").sandboxImageFailure.test(message);
    return { ok: !failedOnImage && digests.length > 0, message, digests };
  });
  return { ...outcome, started: outcome.ok && outcome.message === "" };
}
