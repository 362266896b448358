import { fileURLToPath } from "node:url";
import { requireOneOf, UsageError } from "../errors.js";
import { failureLines } from "../evidence/journal.js";
import type { Step } from "../evidence/results.js";
import type { PullAttempt } from "./clients/client.js";
import { runSandbox } from "./clients/cri.js";
import { completeImages, type StoredImage } from "./clients/ctr.js";
import { clients, type ClientName } from "./clients/index.js";
import { toMilliseconds, type Duration } from "./duration.js";
import { copyFiles, writeFile, type WriteOptions } from "./files.js";
import type { Content, Machine } from "./machine.js";
import { invocation, type ShellOptions } from "./shell.js";
import { takeStep, type NodeCell } from "./steps.js";
import { processEnvironment, unitName, unitStatus, type UnitStatus } from "./systemd.js";

export interface PullOptions extends ShellOptions {
  /** `cri` unless given, as the kubelet pulls. */
  client?: ClientName;
  /** A real gRPC deadline, or `ctr --timeout`. */
  clientTimeout?: Duration;
  /** Further flags for the client, such as `["--local"]`. */
  args?: readonly string[];
}

export interface RunOptions extends ShellOptions {
  /** The harness's own deadline, five minutes unless given. To miss it is a rig error. */
  deadline?: Duration;
}

export interface RunOutcome extends Step {
  exitStatus: number;
  stdout: string;
  stderr: string;
}

export interface RestartOutcome extends Step {
  status: UnitStatus;
}

export interface SandboxOutcome extends Step {
  /** Whether the pod also ran. `ok` is about its image alone. */
  started: boolean;
}

const containerd = "containerd.service";

function timeoutOf({ clientTimeout }: Pick<PullOptions, "clientTimeout">): number | undefined {
  return clientTimeout === undefined ? undefined : toMilliseconds("clientTimeout", clientTimeout);
}

/** A client's word is not enough: the node must hold one of the digests that the lab published. */
function verified<T extends PullAttempt>(attempt: T, published: string[]): T & { failure?: "image-missing" } {
  const present = attempt.digests.some((digest) => published.includes(digest));
  return !attempt.ok || present ? attempt : { ...attempt, ok: false, failure: "image-missing" };
}

/** A fresh machine with systemd and containerd, as a scenario sees it. */
export class Node {
  readonly name: string;
  readonly address: string;

  constructor(
    private readonly machine: Machine,
    private readonly cell: NodeCell,
  ) {
    this.name = machine.name;
    this.address = machine.address;
  }

  /** Writes exactly these bytes, and makes the folders above. Nothing is reloaded. */
  async write(path: string, content: Content, options: WriteOptions = {}): Promise<void> {
    this.cell.files.push(await writeFile(this.machine, path, content, options, this.cell.noteSecretsIn));
  }

  async dropIn(unit: string, name: string, content: Content): Promise<void> {
    await this.write(`/etc/systemd/system/${unitName(unit)}.d/${name}`, content);
  }

  /** Copies a local file or folder. A relative path starts at the working folder. */
  async copy(from: string | URL, to: string): Promise<void> {
    const source = from instanceof URL ? fileURLToPath(from) : from;
    for await (const file of copyFiles(this.machine, source, to, this.cell.noteSecretsIn)) this.cell.files.push(file);
  }

  /** Runs a line of bash, or a list of words with no shell. It does not throw when the command fails. */
  async run(command: string | readonly string[], options: RunOptions = {}): Promise<RunOutcome> {
    const words = invocation(typeof command === "string" ? ["bash", "-c", command] : command, options);
    const seconds = options.deadline === undefined ? undefined : toMilliseconds("deadline", options.deadline) / 1000;
    this.cell.noteSecretsIn(words.join(" "));
    const { step, result } = await takeStep(this.machine, this.cell, {
      action: "run",
      subject: typeof command === "string" ? command : command.join(" "),
      unit: containerd,
      perform: async () => {
        const { status, stdout, stderr } = await this.machine.exec(words, { seconds });
        return { ok: status === 0, message: `${stdout}${stderr}`.trim(), exitStatus: status, stdout, stderr };
      },
    });
    return { ...result, ...step };
  }

  /** Reloads systemd and restarts the unit. It does not throw when the unit fails. */
  async restart(unit: string): Promise<RestartOutcome> {
    const name = unitName(unit);
    // systemd limits how often a unit may start, and reset-failed clears the count.
    const script = 'systemctl daemon-reload; systemctl reset-failed "$1" 2>/dev/null; systemctl restart "$1"';
    const { step, status } = await takeStep(this.machine, this.cell, {
      action: "restart",
      subject: name,
      unit: name,
      perform: async () => {
        const { status, stderr } = await this.machine.exec(["sh", "-c", script, "sh", name]);
        return { ok: status === 0, message: stderr.trim() };
      },
      // systemctl says only that the job failed. The reason is in the journal.
      conclude: (attempt, { result }, journal) =>
        attempt.ok && result === "success"
          ? attempt
          : { ok: false, message: `${attempt.message}\n${failureLines(journal)}`.trim() },
    });
    return { ...step, status };
  }

  /** The variables of the unit's running process, read from /proc. */
  async environment(unit: string): Promise<Record<string, string>> {
    const { pid, state } = await unitStatus(this.machine, unitName(unit));
    const variables = await processEnvironment(this.machine, pid);
    if (!variables)
      throw new UsageError(`${unitName(unit)} is ${state}, so it has no process to read. Restart it first.`);
    return variables;
  }

  async pull(image: string, options: PullOptions = {}): Promise<Step> {
    const client = requireOneOf("client", options.client ?? "cri", Object.keys(clients) as ClientName[]);
    const request = { ...options, image, timeoutMs: timeoutOf(options) };
    this.cell.noteSecretsIn(invocation(options.args ?? [], options).join(" "));
    const { step } = await takeStep(this.machine, this.cell, {
      action: "pull",
      subject: image,
      client,
      unit: containerd,
      perform: async () => verified(await clients[client](this.machine, request), this.cell.publishedDigests(image)),
    });
    return step;
  }

  /** Calls RunPodSandbox, as the kubelet does for each pod. The outcome is that of getting the sandbox image. */
  async sandbox(options: Pick<PullOptions, "clientTimeout"> = {}): Promise<SandboxOutcome> {
    const timeoutMs = timeoutOf(options);
    const { step, result } = await takeStep(this.machine, this.cell, {
      action: "sandbox",
      subject: "RunPodSandbox",
      client: "cri",
      unit: containerd,
      perform: async () => verified(await runSandbox(this.machine, timeoutMs), this.cell.publishedDigests()),
    });
    return { ...step, started: result.started };
  }

  /** The complete images in a containerd namespace: `default` for ctr, `k8s.io` for CRI. */
  images(namespace = "default"): Promise<StoredImage[]> {
    return completeImages(this.machine, namespace);
  }
}
