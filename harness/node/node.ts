import { fileURLToPath } from "node:url";
import type { Content } from "../content.js";
import { requireKnownOptions, UsageError } from "../errors.js";
import type { Step } from "../evidence/results.js";
import { completeImages, type StoredImage } from "./clients/ctr.js";
import { runCommand, waitForCommand, type Command, type RunOptions, type RunOutcome } from "./commands.js";
import { configPath, hostsFolder, trustedCertificatePath } from "../runtimes/containerd/paths.js";
import { ctrRunCommand, listTasks, type ContainerOptions, type RunningTask } from "./containers.js";
import { copyFiles } from "./copy.js";
import { readFile, writeFile, type WriteOptions } from "./files.js";
import type { Machine } from "./machine.js";
import { pullImage, startSandbox, type PullOptions, type SandboxOptions, type SandboxOutcome } from "./pulls.js";
import type { NodeCell } from "./steps.js";
import { processEnvironment, readJournal, unitName, unitStatus, type UnitStatus } from "./systemd.js";
import { runUnitJob, type UnitJobOptions, type UnitOutcome } from "./unit-jobs.js";

/** A fresh machine with systemd and containerd, as a scenario sees it. A call that returns an outcome never throws for it. */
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
    requireKnownOptions("node.write()", options, ["mode"]);
    this.cell.files.push(await writeFile(this.machine, path, content, options, this.cell.redactor));
  }

  async dropIn(unit: string, name: string, content: Content): Promise<void> {
    await this.write(`/etc/systemd/system/${unitName(unit)}.d/${name}`, content);
  }

  /** Writes a whole unit file. */
  async unit(unit: string, content: Content): Promise<void> {
    await this.write(`/etc/systemd/system/${unitName(unit)}`, content);
  }

  /** Replaces containerd's config.toml. It holds from the next restart. */
  async config(toml: Content): Promise<void> {
    await this.write(configPath, toml);
  }

  /** Writes a registry's hosts.toml under /etc/containerd/certs.d. containerd reads it only if told of that folder. */
  async hosts(registry: string, toml: Content): Promise<void> {
    await this.write(`${hostsFolder}/${registry}/hosts.toml`, toml);
  }

  /** Adds a CA, in PEM, to the machine's trust store. A daemon that has read the store already does not see it. */
  async trust(certificate: string): Promise<void> {
    await this.write(trustedCertificatePath(certificate), certificate);
    await this.machine.ask(["update-ca-certificates"]);
  }

  /** Copies a local file or folder. A relative path starts at the working folder. */
  async copy(from: string | URL, to: string): Promise<void> {
    const source = from instanceof URL ? fileURLToPath(from) : from;
    this.cell.files.push(...(await copyFiles(this.machine, source, to, this.cell.redactor)));
  }

  /** A file's text. */
  async read(path: string): Promise<string> {
    return readFile(this.machine, path);
  }

  run(command: Command, options: RunOptions = {}): Promise<RunOutcome> {
    return runCommand(this.machine, this.cell, command, options);
  }

  /** Repeats a command until it succeeds. `signal` names what that means, for the rig error if it never does. */
  async waitFor(signal: string, command: Command, options: RunOptions = {}): Promise<void> {
    await this.cell.settled();
    return waitForCommand(this.machine, signal, command, options);
  }

  /** Reloads systemd and restarts the unit. */
  restart(unit: string, options: UnitJobOptions = {}): Promise<UnitOutcome> {
    return runUnitJob(this.machine, this.cell, "restart", unit, options);
  }

  start(unit: string, options: UnitJobOptions = {}): Promise<UnitOutcome> {
    return runUnitJob(this.machine, this.cell, "start", unit, options);
  }

  stop(unit: string, options: UnitJobOptions = {}): Promise<UnitOutcome> {
    return runUnitJob(this.machine, this.cell, "stop", unit, options);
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

  /** Pulls, then checks that the node holds the published digest. */
  pull(image: string, options: PullOptions = {}): Promise<Step> {
    return pullImage(this.machine, this.cell, image, options);
  }

  /** Calls RunPodSandbox, as the kubelet does for each pod. The outcome is that of getting the sandbox image. */
  sandbox(options: SandboxOptions = {}): Promise<SandboxOutcome> {
    return startSandbox(this.machine, this.cell, options);
  }

  /** The complete images in a containerd namespace: `default` for ctr, `k8s.io` for CRI. */
  images(namespace = "default"): Promise<StoredImage[]> {
    return completeImages(this.machine, namespace);
  }

  /** Runs an image that ctr has pulled, on the node's own network. */
  async runContainer(image: string, options: ContainerOptions = {}): Promise<RunOutcome> {
    return this.run(await ctrRunCommand(this.machine, image, options));
  }

  /** The containers that ctr has started and not deleted. */
  containers(): Promise<RunningTask[]> {
    return listTasks(this.machine);
  }
}
