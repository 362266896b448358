import { randomUUID } from "node:crypto";
import { UsageError } from "../support/errors.js";
import { parseReference } from "../formats/image-reference.js";
import type { Machine } from "../node/machine.js";
import { invocation } from "../node/shell.js";
import { supervise } from "../node/supervise.js";
import { unitStatus } from "../node/systemd.js";
import { describeCall, type Attempt, type PullAttempt, type PullRequest } from "./client.js";
import { heldByCri, removePod } from "./cri.js";
import { kubeletConfig } from "./kubelet/config.js";
import { lastWords, podFailure } from "./kubelet/outcome.js";

/** kubelet.service reads `env` in it last, so the scenario's own files for the kubelet stay as they are. */
const folder = "/run/pullrig-kubelet";
const startKubelet = ["systemctl", "start", "kubelet"];

// A sandbox's failure is only in the log, and a container's start only in the pod's state.
const awaitOutcome = `
  id=$(systemctl show --value --property=InvocationID kubelet)
  log() { journalctl --quiet --all --output=cat _SYSTEMD_INVOCATION_ID="$id"; }
  until log | grep -q "Error syncing pod.* err=.failed to .*$1"; do
    curl --silent 127.0.0.1:${kubeletConfig.readOnlyPort}/pods | grep -qE '"(running|terminated)":' && exit 0
    systemctl is-active --quiet kubelet || break
    sleep 0.5
  done
  journalctl --sync; log; exit 1`;

async function requireIdleKubelet(machine: Machine): Promise<void> {
  if ((await machine.exec(["test", "-x", "/usr/bin/kubelet"])).status !== 0) {
    throw new UsageError(`The node "${machine.name}" has no kubelet. Boot it with lab.node({ kubernetes: true }).`);
  }
  const { state } = await unitStatus(machine, "kubelet.service");
  if (state !== "inactive" && state !== "failed") throw kubeletInUse(machine);
}

function kubeletInUse({ name }: Machine): UsageError {
  return new UsageError(
    `The kubelet on "${name}" is in use, and this client runs it for one pull alone. Await the other pull, or call node.stop("kubelet").`,
  );
}

function filesFor(pod: string, { image, login, args = [] }: PullRequest): Record<string, string> {
  const flags = [`--config=${folder}/kubelet.json`, ...(login ? [`--root-dir=${folder}`] : []), ...args];
  if (flags.some((flag) => /[\s"'\\]/.test(flag))) {
    throw new UsageError(
      'A flag for the kubelet cannot hold a space, a quote or a backslash. Give one in each entry of "args".',
    );
  }
  const containers = [{ name: "app", image, imagePullPolicy: "Always" }];
  return {
    env: `KUBELET_KUBECONFIG_ARGS=\nKUBELET_KUBEADM_ARGS=\nKUBELET_CONFIG_ARGS=${flags.join(" ")}\n`,
    "kubelet.json": JSON.stringify({ ...kubeletConfig, staticPodPath: `${folder}/pod.json` }),
    "pod.json": JSON.stringify({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: pod },
      spec: { hostNetwork: true, containers },
    }),
    // A static pod can have no pull secret. The kubelet takes logins from this file in its root folder.
    ...(login && {
      "config.json": JSON.stringify({
        auths: { [parseReference(image).registry]: { username: login.user, password: login.password } },
      }),
    }),
  };
}

async function runPod(machine: Machine, pod: string, request: PullRequest): Promise<Attempt> {
  for (const [name, text] of Object.entries(filesFor(pod, request))) {
    await machine.ask(["sh", "-c", 'cat >"$1"', "sh", `${folder}/${name}`], text);
  }
  const start = await machine.exec(invocation(startKubelet, request));
  if (start.status !== 0) return { ok: false, message: start.stderr.trim() };
  const { status, stdout: log, overdue } = await supervise(machine, ["sh", "-c", awaitOutcome, "sh", pod], request);
  if (overdue) return { ok: false, message: "", failure: "deadline" };
  if (status === 0) return { ok: true, message: "" };
  return podFailure(log, pod) ?? { ok: false, message: lastWords(log) };
}

/**
 * Runs a static pod until it starts or first fails. The kubelet lives only that long, so all of the attempt's traffic
 * is in this step, and no retry falls into the next.
 */
export async function pullByKubelet(machine: Machine, request: PullRequest): Promise<PullAttempt> {
  if (request.timeoutMs !== undefined)
    throw new UsageError("The kubelet has no timeout for a pull. Drop clientTimeout.");
  await requireIdleKubelet(machine);
  if ((await machine.exec(["mkdir", folder])).status !== 0) throw kubeletInUse(machine);
  const pod = `pull-${randomUUID().slice(0, 8)}`;
  let attempt: Attempt;
  try {
    attempt = await runPod(machine, pod, request);
  } finally {
    await machine.ask(["sh", "-c", `systemctl stop kubelet && rm -rf ${folder}`]);
  }
  await removePod(machine, pod);
  const digests = attempt.ok ? await heldByCri(machine, request.image) : [];
  const call = describeCall("The kubelet runs the image as a static pod", request);
  return { ...attempt, digests, commands: [startKubelet], call };
}
