import { pollUntil } from "../support/deadline.js";
import { requireKnownOptions, requireOneOf, UsageError } from "../support/errors.js";
import type { Step } from "../evidence/results.js";
import type { Login } from "../../proxy/logins.js";
import type { PullAttempt } from "../clients/client.js";
import { runSandbox } from "../clients/cri.js";
import { clients, type ClientName } from "../clients/index.js";
import { supplySandboxImage } from "../clients/kubelet/sandbox-image.js";
import { deadlineSeconds, toMilliseconds, type DeadlineOptions, type Duration } from "./duration.js";
import { admitLogin } from "./logins.js";
import { commandSeconds, type Machine } from "./machine.js";
import type { ShellOptions } from "./shell.js";
import { takeStep, type LabForNode } from "./steps.js";

const discardSeconds = 30;

interface TimeOptions extends DeadlineOptions {
  /** A real gRPC deadline, or `ctr --timeout`. */
  clientTimeout?: Duration;
}

export interface SandboxOptions extends TimeOptions {
  /** The step succeeds once the runtime has the pause image, even if the sandbox then fails to start. */
  imageOnly?: boolean;
}

export interface PullOptions extends ShellOptions, TimeOptions {
  /** The runtime's own unless given. For containerd that is `cri`, as the kubelet pulls. */
  client?: ClientName;
  /** For the registry: what the kubelet sends from a pull secret, or the client's own flag. */
  login?: Login;
  /** Further flags for the client, such as `["--local"]`. */
  args?: readonly string[];
  /** Makes ctr fetch by itself on every version. */
  local?: boolean;
}

export interface SandboxOutcome extends Step {
  /** Whether the sandbox started. Only with `imageOnly` can this differ from `ok`. */
  started: boolean;
}

function limitsOf(options: TimeOptions): { timeoutMs?: number; seconds: number } {
  const { clientTimeout } = options;
  const timeoutMs = clientTimeout === undefined ? undefined : toMilliseconds("clientTimeout", clientTimeout);
  return { timeoutMs, seconds: deadlineSeconds(options, commandSeconds + (timeoutMs ?? 0) / 1000) };
}

/** A client's word is not enough: the node must hold one of the digests that the lab published. */
export function verified<T extends PullAttempt>(attempt: T, published: string[]): T {
  const present = attempt.digests.some((digest) => published.includes(digest));
  return !attempt.ok || present ? attempt : { ...attempt, ok: false, failure: "image-missing" };
}

/**
 * The runtime discards an altered download a moment after the pull fails, and a pull in that moment would resume it and
 * fail again. The kubelet's back-off hides that race. A config can put the clean-up off for good, so this wait may run out.
 */
async function untilAlteredBytesAreGone(machine: Machine): Promise<void> {
  const { holdsPartialDownload } = machine.runtimePart("cri", "A pull by CRI");
  await pollUntil(discardSeconds, async () => !(await holdsPartialDownload(machine.query)));
}

export async function pullImage(machine: Machine, lab: LabForNode, image: string, options: PullOptions): Promise<Step> {
  requireKnownOptions("node.pull()", options, [
    "client",
    "env",
    "as",
    "login",
    "args",
    "local",
    "clientTimeout",
    "deadline",
  ]);
  const wanted = options.client ?? machine.runtimePart("defaultClient", "node.pull() with no client");
  const client = requireOneOf("client", wanted, Object.keys(clients) as ClientName[]);
  const request = { ...options, image, ...limitsOf(options) };
  if (options.local && client !== "ctr") throw new UsageError('Only ctr has "local". Drop it, or add client: "ctr".');
  lab.redactor.learnFromWords(options.args ?? []);
  if (options.login) admitLogin(options.login, lab.redactor);
  if (client === "kubelet") await supplySandboxImage(machine, lab);
  const { step } = await takeStep(machine, lab, {
    action: "pull",
    subject: image,
    client,
    shell: options,
    pullOptions: options,
    perform: async () => verified(await clients[client](machine, request), lab.publishedDigests(image)),
  });
  if (client === "cri" && step.failure === "digest-mismatch") await untilAlteredBytesAreGone(machine);
  return step;
}

export async function startSandbox(
  machine: Machine,
  lab: LabForNode,
  options: SandboxOptions,
): Promise<SandboxOutcome> {
  requireKnownOptions("node.sandbox()", options, ["imageOnly", "clientTimeout", "deadline"]);
  const limits = limitsOf(options);
  const { step, result } = await takeStep(machine, lab, {
    action: "sandbox",
    subject: "RunPodSandbox",
    client: "cri",
    pullOptions: {},
    perform: async () => {
      const attempt = await runSandbox(machine, limits);
      if (attempt.started || !attempt.ok) return attempt;
      if (options.imageOnly) return verified(attempt, lab.publishedDigests());
      return { ...attempt, ok: false, failure: "sandbox-not-started" as const };
    },
  });
  return { ...step, started: result.started };
}
