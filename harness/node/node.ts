import { createHash, X509Certificate } from "node:crypto";
import type { Content } from "../support/content.js";
import { requireKnownOptions, UsageError } from "../support/errors.js";
import { localPath } from "../support/local-path.js";
import type { Step } from "../evidence/results.js";
import type { ContainerOptions, RunningTask, StoredImage } from "../runtimes/runtime.js";
import { runOnNode, waitForCommand, type Command, type RunOptions, type RunOutcome } from "./commands.js";
import { copyFiles } from "./copy.js";
import { diskBytes, resizeDisk, type DiskSize } from "./disk.js";
import type { DeadlineOptions } from "./duration.js";
import { readJournal } from "./evidence.js";
import { readFile, writeFile, type WriteOptions } from "./files.js";
import type { Machine } from "./machine.js";
import { pullImage, startSandbox, type PullOptions, type SandboxOptions, type SandboxOutcome } from "./pulls.js";
import { reboot } from "./reboot.js";
import type { LabForNode } from "./steps.js";
import { processEnvironment, unitName, unitStatus, type UnitStatus } from "./systemd.js";
import { runUnitJob, type UnitJobOptions, type UnitOutcome } from "./unit-jobs.js";
import { useProxy, type UseProxyOptions } from "./use-proxy.js";

/** A fresh machine with systemd and a runtime, as a scenario sees it. A call that returns an outcome never throws for it. */
export class Node {
  readonly name: string;
  readonly address: string;

  constructor(
    private readonly machine: Machine,
    private readonly lab: LabForNode,
  ) {
    this.name = machine.name;
    this.address = machine.address;
  }

  /** Writes exactly these bytes, and makes the folders above. Nothing is reloaded. */
  async write(path: string, content: Content, options: WriteOptions = {}): Promise<void> {
    requireKnownOptions("node.write()", options, ["mode"]);
    this.lab.files.push(await writeFile(this.machine, path, content, options, this.lab.redactor));
  }

  async dropIn(unit: string, name: string, content: Content): Promise<void> {
    await this.write(`/etc/systemd/system/${unitName(unit)}.d/${name}`, content);
  }

  /** Writes a whole unit file. */
  async unit(unit: string, content: Content): Promise<void> {
    await this.write(`/etc/systemd/system/${unitName(unit)}`, content);
  }

  /** Replaces the runtime's main file, such as config.toml. It holds from the next restart. */
  async config(content: Content): Promise<void> {
    await this.write(this.machine.runtimePart("configPath", "node.config()"), content);
  }

  /** Writes a registry's hosts.toml under certs.d. The runtime reads it only if told of that folder. */
  async hosts(registry: string, toml: Content): Promise<void> {
    await this.write(this.machine.runtimePart("hostsPath", "node.hosts()")(registry), toml);
  }

  /** Gives the runtime the lab's proxy in the right way, and restarts it. A later call replaces an earlier one. */
  useProxy(options: UseProxyOptions = {}): Promise<void> {
    return useProxy(this.machine, this.lab, options);
  }

  /** Adds a CA, in PEM, to the machine's trust store. A daemon that has read the store already does not see it. */
  async trust(certificate: string): Promise<void> {
    // update-ca-certificates takes any text without complaint.
    try {
      new X509Certificate(certificate);
    } catch {
      throw new UsageError("node.trust() needs the text of a certificate in PEM, such as lab.proxy.intercept() gives.");
    }
    const digest = createHash("sha256").update(certificate).digest("hex");
    await this.write(`/usr/local/share/ca-certificates/added-${digest.slice(0, 8)}.crt`, certificate);
    await this.machine.ask(["update-ca-certificates"]);
  }

  /**
   * Copies a local file or folder with its modes and links. A relative path starts at the working folder. Reports list
   * the first 200 files.
   */
  async copy(from: string | URL, to: string): Promise<void> {
    const source = localPath(from);
    this.lab.files.push(...(await copyFiles(this.machine, source, to, this.lab.redactor)));
  }

  /** The text of a file of up to 128 MiB. */
  async read(path: string): Promise<string> {
    return (await this.readBytes(path)).toString();
  }

  readBytes(path: string): Promise<Buffer> {
    return readFile(this.machine, path);
  }

  run(command: Command, options: RunOptions = {}): Promise<RunOutcome> {
    return this.handOver(runOnNode(this.machine, this.lab, command, options));
  }

  /** Repeats a command until it succeeds. If the deadline comes first, it throws an error that names `signal`. */
  waitFor(signal: string, command: Command, options: RunOptions = {}): Promise<void> {
    return waitForCommand(this.machine, this.lab, signal, command, options);
  }

  /**
   * Reloads systemd and restarts the unit. It succeeds once systemd counts the unit as started and its program has been
   * executed. A `Type=simple` service can still crash after that, so wait for what it should provide.
   */
  restart(unit: string, options: UnitJobOptions = {}): Promise<UnitOutcome> {
    return this.handOver(runUnitJob(this.machine, this.lab, "restart", unit, options));
  }

  start(unit: string, options: UnitJobOptions = {}): Promise<UnitOutcome> {
    return this.handOver(runUnitJob(this.machine, this.lab, "start", unit, options));
  }

  stop(unit: string, options: UnitJobOptions = {}): Promise<UnitOutcome> {
    return this.handOver(runUnitJob(this.machine, this.lab, "stop", unit, options));
  }

  /**
   * Shuts down and boots again, with the same disk. It fails if the runtime's daemon is enabled and does not start. A
   * daemon that is disabled stays down, and the step succeeds.
   */
  reboot(options: DeadlineOptions = {}): Promise<Step> {
    return this.handOver(reboot(this.machine, this.lab, options));
  }

  async status(unit: string): Promise<UnitStatus> {
    return unitStatus(this.machine, unitName(unit));
  }

  /** Since the boot: one unit's lines, or all. */
  async journal(unit?: string): Promise<string> {
    return readJournal(this.machine, { unit: unit && unitName(unit) });
  }

  /** The variables of the unit's running process, read from /proc. */
  async environment(unit: string): Promise<Record<string, string>> {
    const { pid, state } = await this.status(unit);
    const variables = await processEnvironment(this.machine, pid);
    if (!variables)
      throw new UsageError(`${unitName(unit)} is ${state}, so it has no process to read. Restart it first.`);
    return variables;
  }

  /**
   * Pulls, then checks that the node holds the published digest. After a CRI pull fails with `digest-mismatch`, it
   * waits up to 30 seconds for containerd to discard the altered download, which the next pull could resume.
   */
  pull(image: string, options: PullOptions = {}): Promise<Step> {
    return this.handOver(pullImage(this.machine, this.lab, image, options));
  }

  /** Calls RunPodSandbox, as the kubelet does for each pod. It pulls the pause image, and starts the sandbox. */
  sandbox(options: SandboxOptions = {}): Promise<SandboxOutcome> {
    return this.handOver(startSandbox(this.machine, this.lab, options));
  }

  /** The complete images in a namespace: `default` for ctr, `k8s.io` for CRI. */
  async images(namespace?: string): Promise<StoredImage[]> {
    return this.machine.runtimePart("store", "node.images()").images(this.machine.query, namespace);
  }

  /** Changes the size of the disk that holds the images, and keeps what is on it. Nothing needs a restart. */
  async resizeDisk(size: DiskSize): Promise<void> {
    await resizeDisk(this.machine, diskBytes(size));
  }

  /** Runs an image that the runtime's own command has pulled, on the node's own network. */
  async runContainer(image: string, options: ContainerOptions & DeadlineOptions = {}): Promise<RunOutcome> {
    requireKnownOptions("node.runContainer()", options, ["name", "command", "detach", "deadline"]);
    const { name = "container", command = [], detach = false, deadline } = options;
    if (!Array.isArray(command))
      throw new UsageError('"command" of node.runContainer() must be a list of words, such as ["echo", "hello"].');
    const store = this.machine.runtimePart("store", "node.runContainer()");
    const words = await store.runCommand(this.machine.query, image, { name, command, detach });
    const outcome = await runOnNode(this.machine, this.lab, words, { deadline });
    if (outcome.failure === "deadline") await this.machine.exec(store.killCommand(name));
    return this.handOver(Promise.resolve(outcome));
  }

  /** The containers that the runtime's own command has started and not deleted. */
  async containers(): Promise<RunningTask[]> {
    return this.machine.runtimePart("store", "node.containers()").containers(this.machine.query);
  }

  private handOver<Outcome extends Step>(taken: Promise<Outcome>): Promise<Outcome> {
    return this.lab.unreadFailures.handOver(taken);
  }
}
