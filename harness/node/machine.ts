import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type Docker from "dockerode";
import { piecesOf, type Content } from "../support/content.js";
import { startContainer, type AttachedContainer, type Placement } from "../engine/container.js";
import { RigError, UsageError } from "../support/errors.js";
import type { Runtime } from "../runtimes/runtime.js";
import type { Link } from "../services/protocol.js";
import { shellWords } from "../support/shell-words.js";
import type { Watchdog } from "../support/watchdog.js";
import { Agent, type RemoteProcess } from "./agent.js";
import { Boots } from "./boots.js";
import { linkCommands } from "./link.js";
import { behindUplink } from "./uplink.js";

const bootSeconds = 120;
/** The usual deadline for a command, above the longest timer of any client. */
export const commandSeconds = 300;
const outputKeptBytes = 8 * 1024 ** 2;

const nodeHostConfig: Docker.HostConfig & { CgroupnsMode: string } = {
  CapAdd: [
    "SYS_ADMIN", // systemd mounts its cgroups, a runtime its snapshots, and runc makes namespaces
    "NET_ADMIN", // the boot sets up the node's uplink, address and route
  ],
  SecurityOpt: [
    "seccomp=unconfined", // the default profile denies keyctl and pivot_root, which systemd and runc call
    "apparmor=unconfined", // the default profile denies mount
    "label=disable", // under SELinux, a confined container may not write cgroups
  ],
  CgroupnsMode: "private", // systemd must see its own cgroup as the root, and none of the host's
  Tmpfs: {
    "/run": "exec,mode=755", // systemd expects it, and containers' root file systems are mounted below it
    "/tmp": "exec,mode=1777",
  },
};

// runc opens a sandbox's namespaces through /proc. It needs this if their process is another user's, or is runc's own.
const podCapability = "SYS_PTRACE";
/** Five times a plain node's. With an equal share of a busy machine, a control plane misses its own deadlines. */
const kubernetesCpuShares = 5 * 1024;

export interface MachineSpec {
  role: string;
  name: string;
  address: string;
  link?: Link;
  ipv6?: boolean;
  image: string;
  runtime: Runtime;
  /** The lab's CA, in PEM. */
  trustedCertificate: string;
  /** The boot leaves out the daemon, until something needs it. Most scenarios begin by restarting it anyway. */
  putOffDaemon?: boolean;
  hasKubelet?: boolean;
}

export interface CommandResult {
  status: number;
  stdout: string;
  stderr: string;
}

export interface ExecOptions {
  input?: Content;
  /** For each piece of the input to be taken, and then for the command to end. */
  seconds?: number;
  /** The command is the same with the daemon as without, and cannot change how the daemon starts. */
  mayPrecedeDaemon?: boolean;
}

export async function readTail(stream: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    chunks.push(chunk);
    while (bytes > outputKeptBytes && chunks.length > 1) bytes -= chunks.shift()?.length ?? 0;
  });
  await finished(stream, { writable: false });
  return Buffer.concat(chunks).toString();
}

/** A booted container with systemd as PID 1, and the means to run programs in it. */
export class Machine {
  /** By unit, as systemd last gave them. */
  readonly lastMainPids = new Map<string, number>();
  readonly boots: Boots;
  private readonly agent: Agent;
  /** Undefined while it is put off. */
  private firstStart?: Promise<void>;

  private constructor(
    readonly name: string,
    readonly address: string,
    readonly image: string,
    readonly runtime: Runtime,
    private readonly container: AttachedContainer,
    readonly watchdog: Watchdog,
    putOffDaemon: boolean,
  ) {
    if (!putOffDaemon) this.firstStart = Promise.resolve();
    this.boots = new Boots(name, () => this.exec(["true"], { mayPrecedeDaemon: true }));
    this.agent = new Agent(container.input, container.output, (boot) => (this.boots.present = boot));
    void container.died.then((cause) => watchdog.fail(new RigError(`The node "${name}" stopped. ${cause}`)));
  }

  /** Starts the container. Its systemd is not up until `booted` resolves. */
  static async start(placement: Placement, spec: MachineSpec, watchdog: Watchdog): Promise<Machine> {
    const { role, name, address, image, runtime, trustedCertificate, putOffDaemon = false } = spec;
    const dataMounts = Object.fromEntries(runtime.dataFolders.map((folder) => [folder, "exec,dev,suid"]));
    const env = {
      // The engine would give `pullrig shell` the registry's name.
      HOSTNAME: name,
      PULLRIG_NAME: name,
      PULLRIG_ADDRESS: address,
      PULLRIG_GATEWAY: placement.dns,
      PULLRIG_CA: trustedCertificate,
      PULLRIG_LATE_UNIT: (putOffDaemon && runtime.daemon?.unit) || "",
    };
    const capabilities = [...(nodeHostConfig.CapAdd as string[]), ...(spec.hasKubelet ? [podCapability] : [])];
    const container = await startContainer(placement, {
      role,
      image,
      network: { of: "registry" },
      entrypoint: behindUplink(address, placement.dns, "/usr/local/lib/pullrig/boot", {
        routerCommands: linkCommands(spec.link),
        ipv6: spec.ipv6,
      }),
      env,
      host: {
        ...nodeHostConfig,
        CapAdd: capabilities,
        CpuShares: spec.hasKubelet ? kubernetesCpuShares : undefined,
        Tmpfs: { ...nodeHostConfig.Tmpfs, ...dataMounts },
      },
    });
    return new Machine(name, address, image, runtime, container, watchdog, putOffDaemon);
  }

  get containerId(): string {
    return this.container.id;
  }

  /** A part of the runtime that `call` cannot do without. */
  runtimePart<Part extends keyof Runtime>(part: Part, call: string): NonNullable<Runtime[Part]> {
    const found = this.runtime[part];
    if (found !== undefined) return found;
    throw new UsageError(`${call} does not apply to "${this.name}", whose runtime is ${this.runtime.name}.`);
  }

  async booted(): Promise<void> {
    await this.bringUp("read -r _ </run/pullrig-ready", "reach multi-user.target", this.firstStart !== undefined);
    this.boots.accept();
  }

  /** Waits out a reboot, and starts the daemon if the first boot left it out. It has the unit that systemd loaded then. */
  async daemonStarted(): Promise<void> {
    this.firstStart ??= this.bringUp('systemctl start "$2" 2>/dev/null && exit', `start ${this.runtime.name}`, true);
    await this.firstStart;
    await this.boots.settled(commandSeconds);
  }

  /** The caller is about to restart the unit. If that is the daemon, it needs no start before. */
  takeOverFirstStart(unit: string): void {
    if (unit === this.runtime.daemon?.unit) this.firstStart ??= Promise.resolve();
  }

  private async bringUp(script: string, goal: string, needsDaemon: boolean): Promise<void> {
    const { name, daemon, packages } = this.runtime;
    // A socket that systemd holds for the daemon is there even if the daemon has failed.
    const check = `[ $# = 0 ] ||
      { [ -S "$1" ] && ! systemctl is-active "$2" | grep -qx -e failed -e activating; } ||
      { journalctl -q -n 15 -o cat -u "$2" >&2; exit 1; }`;
    const awaited = needsDaemon && daemon && packages.length > 0 ? [daemon.socket, daemon.unit] : [];
    const command = ["sh", "-c", `${script}; ${check}`, "sh", ...awaited];
    const ready = this.exec(command, { mayPrecedeDaemon: true }).then(({ status, stderr }) => {
      if (status !== 0) throw new RigError(`${name} did not start on a fresh node:\n${stderr.trim()}`);
    });
    await this.watchdog.wait(bootSeconds, `the node "${this.name}" to ${goal}`, ready);
  }

  /** Unlike `exec`, it does not wait for `daemonStarted`. */
  spawn(command: readonly string[]): RemoteProcess {
    return this.agent.spawn(command);
  }

  async exec(
    command: readonly string[],
    { input = [], seconds = commandSeconds, mayPrecedeDaemon = false }: ExecOptions = {},
  ): Promise<CommandResult> {
    if (!mayPrecedeDaemon) await this.daemonStarted();
    const { stdin, ...remote } = this.spawn(command);
    const result = Promise.all([remote.status, readTail(remote.stdout), readTail(remote.stderr)]);
    const signal = (event: string): string => `\`${shellWords(command).slice(0, 200)}\` to ${event} on "${this.name}"`;
    try {
      // The input is read outside the watchdog: if it throws, that is the scenario's fault.
      for await (const piece of piecesOf(input))
        await this.watchdog.wait(seconds, signal("take its input"), new Promise((taken) => stdin.write(piece, taken)));
    } finally {
      stdin.end();
    }
    const [status, stdout, stderr] = await this.watchdog.wait(seconds, signal("end"), result);
    return { status, stdout, stderr };
  }

  /** For the harness's own questions, which only a broken node fails to answer. */
  readonly ask = async (command: readonly string[], input?: string): Promise<string> =>
    (await this.askWhole(command, input)).stdout;

  /** For questions to a runtime, which the scenario may have stopped or broken. A failure is the scenario's. */
  readonly query = async (command: readonly string[]): Promise<string> => {
    const { status, stdout, stderr } = await this.exec(command);
    if (status === 0) return stdout;
    throw new Error(`${this.runtime.name} on "${this.name}" could not be asked: ${stderr.trim()}`);
  };

  async askWhole(command: readonly string[], input?: string): Promise<CommandResult> {
    await this.daemonStarted();
    const boot = this.boots.present;
    const result = await this.exec(command, { input });
    // A reboot may have cut the answer short, or made it that of a node on its way down.
    if (this.boots.present !== boot && !(result.status === 0 && this.boots.isUp)) return this.askWhole(command, input);
    if (result.status === 0) return result;
    // What comes before a NUL is evidence, and may hold secrets.
    const complaint = result.stderr.slice(result.stderr.lastIndexOf("\0") + 1).trim();
    const failed = `\`${shellWords(command).slice(0, 200)}\` ended with ${result.status} on "${this.name}"`;
    const error = new RigError(`${failed}: ${complaint}`);
    this.watchdog.fail(error);
    throw error;
  }

  /** Runs a shell script of the lab's now, and before systemd at each later boot. It replaces the last of that name. */
  async atEachBoot(name: string, script: string): Promise<void> {
    await this.ask(["sh", "-c", 'cat >"$1" && sh -e "$1"', "sh", `/dev/.pullrig/each-boot/${name}`], script);
  }

  remove(): Promise<void> {
    return this.container.remove();
  }
}
