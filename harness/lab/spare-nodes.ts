import type { Machine, MachineSpec } from "../node/machine.js";
import { Watchdog } from "../support/watchdog.js";
import type { SharedNetwork } from "./shared-network.js";

const mostSpares = 4;
/** systemd's first timer fires 15 minutes after a boot, which a node booted on demand would not have seen. */
const renewAfterMs = 10 * 60_000;
const answerSeconds = 5;

/** All that decides how a node boots, apart from its place in the lab. */
export type NodeShape = Omit<MachineSpec, "role" | "address">;

export interface BootedNode {
  machine: Machine;
  seconds: number;
}

export type Boot = (
  spec: MachineSpec,
  watchdog: Watchdog,
  onStart: (start: Promise<Machine>) => void,
) => Promise<BootedNode>;

/** A node that was booted before any lab asked for it. Until a lab adopts it, its failure concerns nobody. */
export class Spare {
  readonly address: string;
  readonly booted: Promise<BootedNode | undefined>;
  private readonly watchdog = new Watchdog();
  private start?: Promise<Machine>;

  constructor(
    readonly request: string,
    readonly shape: NodeShape,
    role: string,
    shared: SharedNetwork,
    boot: Boot,
  ) {
    this.address = shared.pools.nodes.take();
    const spec = { ...shape, role, address: this.address };
    this.booted = boot(spec, this.watchdog, (start) => void (this.start = start)).catch(() => undefined);
  }

  /** Gives the node if it still answers. From then on it and the lab break together. */
  async adopt(lab: Watchdog): Promise<BootedNode | undefined> {
    const node = await this.booted;
    await node?.machine.exec(["true"], { mayPrecedeDaemon: true, seconds: answerSeconds }).catch(() => undefined);
    if (this.watchdog.error) return undefined;
    lab.onFailure((error) => this.watchdog.fail(error));
    this.watchdog.onFailure((error) => lab.fail(error));
    return node;
  }

  async remove(): Promise<void> {
    await this.booted;
    await (await this.start?.catch(() => undefined))?.remove();
  }
}

/** Boots, between runs, the nodes that the last run asked for first. Each is handed out once. */
export class SpareNodes {
  private readonly spares: Spare[] = [];
  private asked: Pick<Spare, "request" | "shape">[] = [];
  private booted = 0;
  private renewal?: NodeJS.Timeout;
  private work: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly shared: SharedNetwork,
    private readonly boot: Boot,
    private readonly rigWatchdog: Watchdog,
  ) {}

  get count(): number {
    return this.spares.length;
  }

  /** The spare that was booted for the same request. It is the caller's to remove, and so is its address. */
  take(request: string): Spare | undefined {
    const index = this.spares.findIndex((spare) => spare.request === request);
    return index < 0 ? undefined : this.spares.splice(index, 1)[0];
  }

  noteAsked(request: string, shape: NodeShape): void {
    if (this.asked.length < mostSpares) this.asked.push({ request, shape });
  }

  /** Resolves once no spare is being booted or removed. */
  async settled(): Promise<void> {
    await this.work;
  }

  /** If no node was asked for since the last call, as after a syntax error, the spares stay. */
  restock(room: number): void {
    const wanted = this.asked.splice(0).slice(0, Math.max(0, room));
    if (wanted.length > 0) this.replaceWith(wanted);
  }

  private replaceWith(wanted: Pick<Spare, "request" | "shape">[]): void {
    if (this.rigWatchdog.error) return;
    const old = this.spares.splice(0);
    for (const { request, shape } of wanted) {
      this.spares.push(new Spare(request, shape, `spare${++this.booted}-node1`, this.shared, this.boot));
    }
    const discard = (spare: Spare): Promise<void> =>
      spare.remove().then(() => this.shared.pools.nodes.giveBack([spare]));
    // What cannot be removed now goes with the rig.
    this.work = Promise.allSettled([this.work, ...old.map(discard), ...this.spares.map(({ booted }) => booted)]).then(
      () => undefined,
    );
    clearTimeout(this.renewal);
    this.renewal = setTimeout(() => this.replaceWith([...this.spares]), renewAfterMs).unref();
  }
}
