import type { LimitFunction } from "p-limit";
import type { Placement } from "../engine/container.js";
import type { ImageSpec, LabImage } from "../engine/images/index.js";
import type { Program } from "../evidence/results.js";
import { Machine, type MachineSpec } from "../node/machine.js";
import type { Runtime } from "../runtimes/runtime.js";
import type { LabNetwork, NodeEntry } from "../services/protocol.js";
import { messageOf, RigError, UsageError } from "../support/errors.js";
import type { Watchdog } from "../support/watchdog.js";
import type { Holder } from "../testcontainers/holder.js";
import type { LabServices } from "./lab-services.js";
import type { ProgramVersions } from "./program-versions.js";
import type { SharedNetwork } from "./shared-network.js";
import type { BootedNode, Spare, SpareNodes } from "./spare-nodes.js";

const outOfRoomStatus = 75;

/** What a lab needs from the rig that it is in. */
export interface RigForLab {
  watchdog: Watchdog;
  image(spec: ImageSpec): Promise<LabImage>;
  versions: ProgramVersions;
  /** The images whose daemon has been seen to start. */
  soundImages: Set<string>;
  throttleBoot: LimitFunction;
  spares?: SpareNodes;
  onBooted?(): void;
  onClosed(): void;
}

interface LabForMachines {
  id: string;
  network: LabNetwork;
  shared: SharedNetwork;
  services: LabServices;
  watchdog: Watchdog;
}

type Preparation = (machine: Machine) => Promise<void>;

/** Hands `onStart` the container as soon as it is asked for, since it must be removed even if the boot fails. */
export async function bootMachine(
  placement: Placement,
  spec: MachineSpec,
  watchdog: Watchdog,
  onStart: (start: Promise<Machine>) => void,
): Promise<BootedNode> {
  const startedAt = performance.now();
  const start = Machine.start(placement, spec, watchdog);
  onStart(start);
  const machine = await watchdog.wait(120, "the engine to start a node", start);
  await machine.booted();
  return { machine, seconds: Math.round(performance.now() - startedAt) / 1000 };
}

/** Starts and removes one lab's containers: its nodes, and those that hold a place for the user's own. */
export class LabMachines {
  readonly booted: Machine[] = [];
  /** The seconds that each node took to boot. */
  readonly bootSeconds: number[] = [];
  readonly programs: Program[] = [];
  private readonly starts: Promise<Machine | Holder | Spare>[] = [];
  private readonly preparations = new Set<Preparation>();

  constructor(
    private readonly lab: LabForMachines,
    private readonly rig: RigForLab,
  ) {}

  async boot(
    node: Omit<NodeEntry, "address">,
    runtime: Runtime,
    image: ImageSpec,
    daemonCanWait = false,
  ): Promise<Machine> {
    const { shared, watchdog } = this.lab;
    if (watchdog.error) throw watchdog.error;
    const { name, ipv6, link } = node;
    // A daemon that starts at the boot counts against systemd's limit on starts for a while, so an older node would differ.
    const spares = daemonCanWait ? this.rig.spares : undefined;
    const request = JSON.stringify([name, ipv6, link, runtime.name, runtime.dataFolders, image]);
    const spare = spares?.take(request);
    if (spare) this.starts.push(Promise.resolve(spare));
    const entry = { ...node, address: spare?.address ?? shared.pools.nodes.take() };
    const role = `${this.lab.id}-node${this.lab.network.nodes.push(entry)}`;
    this.lab.services.networkChanged();
    const { tag } = await this.image(image);
    if (ipv6) await watchdog.race(shared.startIpv6());
    const hasKubelet = image.kind === "own" && image.node.kind === "kubernetes";
    const shape = { name, ipv6, link, image: tag, runtime, hasKubelet, trustedCertificate: shared.authority.cert };

    const preparations: Preparation[] = [];
    const enter = async ({ machine, seconds }: BootedNode): Promise<Machine> => {
      this.bootSeconds.push(seconds);
      this.booted.push(machine);
      preparations.push(...this.preparations);
      await this.noteVersion(machine, runtime);
      this.rig.soundImages.add(tag);
      spares?.noteAsked(request, { ...shape, putOffDaemon: true });
      this.rig.onBooted?.();
      return machine;
    };
    const bootNow = (): Promise<Machine> => {
      // An image's first boot is whole, or a daemon that cannot start at all would pass for the scenario's failure.
      const putOffDaemon = daemonCanWait && this.rig.soundImages.has(tag);
      const spec = { ...shape, role, address: entry.address, putOffDaemon };
      return bootMachine(shared.placement, spec, watchdog, (start) => this.starts.push(start)).then(enter);
    };
    const adopted = spare && (await this.adoptOrRemove(spare, tag, entry));
    const machine = await watchdog.race(
      adopted ? enter(adopted) : this.rig.throttleBoot(watchdog.ifSound(bootNow), undefined),
    );
    for (const prepare of preparations) await prepare(machine);
    return machine;
  }

  /** A spare that has died, or whose image has been rebuilt since, makes way for a new node. */
  private async adoptOrRemove(spare: Spare, tag: string, entry: NodeEntry): Promise<BootedNode | undefined> {
    const { watchdog, shared, services } = this.lab;
    const node = spare.shape.image === tag ? await watchdog.race(spare.adopt(watchdog)) : undefined;
    if (node) return node;
    await watchdog.wait(120, "the engine to remove a node", spare.remove());
    // The kernel frees the spare's uplink only later, and until then refuses another with that address.
    entry.address = shared.pools.nodes.take();
    shared.pools.nodes.giveBack([spare]);
    services.networkChanged();
    return undefined;
  }

  /** An image that cannot be built breaks the lab, unless the scenario asked for something that does not exist. */
  image(spec: ImageSpec): Promise<LabImage> {
    return this.rig.image(spec).catch((error: unknown) => {
      if (!(error instanceof UsageError)) this.lab.watchdog.fail(new RigError(messageOf(error)));
      throw error;
    });
  }

  /** Runs `prepare` on each node that has booted. Unless that fails, it also ends each later boot. */
  async withEach(prepare: Preparation): Promise<void> {
    this.preparations.add(prepare);
    await Promise.all(this.booted.map(prepare)).catch((error: unknown) => {
      this.preparations.delete(prepare);
      throw error;
    });
  }

  /** Puts a program of a booted node in the results. */
  async noteVersion(machine: Machine, { name, version: command }: Pick<Runtime, "name" | "version">): Promise<void> {
    const version = command && (await this.rig.versions.of(machine, command));
    if (version) this.programs.push({ name, version, node: machine.name });
  }

  /** What `start` makes of the gateway's image is removed with the lab. */
  async startHolder(start: (image: string) => Promise<Holder>): Promise<Holder> {
    const { tag } = await this.rig.image({ kind: "gateway" });
    const started = this.lab.watchdog.ifSound(start)(tag);
    this.starts.push(started);
    const holder = await this.lab.watchdog.wait(120, "the engine to start a container", started);
    this.rig.onBooted?.();
    return holder;
  }

  /**
   * A full disk or a lack of inotify instances can pass for a runtime's failure, even for the expected one.
   * Each lab looks before it frees anything, and a shortage ends the whole run.
   */
  async requireRoomLeft(): Promise<void> {
    const [machine] = this.booted;
    if (!machine || this.lab.watchdog.error) return;
    const { status, stderr } = await machine.exec(["/usr/local/lib/pullrig/check-room"], { mayPrecedeDaemon: true });
    if (status !== outOfRoomStatus) return;
    this.rig.watchdog.fail(new RigError(stderr.trim()));
    throw this.rig.watchdog.error;
  }

  async remove(): Promise<void> {
    await Promise.all(
      this.starts.map((start) =>
        start.then(
          (machine) => machine.remove(),
          () => undefined,
        ),
      ),
    );
  }
}
