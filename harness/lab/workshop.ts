import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { within } from "../deadline.js";
import { acquireEngine, type Engine } from "../engine/connect.js";
import { engineAnswers } from "../engine/health.js";
import { ImageCatalog } from "../engine/images/catalog.js";
import type { ImageSpec, LabImage } from "../engine/images/index.js";
import { removeRun, sweepDeadRuns } from "../engine/sweep.js";
import { messageOf, RigError } from "../errors.js";
import type { ProxyEngine } from "../services/protocol.js";
import { Watchdog } from "../watchdog.js";
import { cellsThatFit, inotifySetting, otherRuns, requireRoomForOneCell } from "./capacity.js";
import { Cell } from "./cell.js";
import { startRig, type Rig } from "./rig.js";

const cellsBeforeMeasuring = 1;
const refitMs = 2000;
const removalSeconds = 120;
const outOfRoomStatus = 75;

export interface WorkshopOptions {
  /** How many cells may be open at once. Unless given, as many as the engine's machine has room for. */
  concurrency?: number;
  proxyEngine?: ProxyEngine;
  /** Hears of image builds. */
  onProgress?: (line: string) => void;
}

/** Resolves when it is the caller's turn, with the function that ends the turn. */
function takeTurn(limit: LimitFunction): Promise<() => void> {
  return new Promise((begin) => void limit(() => new Promise<void>(begin)));
}

/** One run's hold on the engine. It gets images and starts the rig when first asked, and removes all when closed. */
export class Workshop {
  readonly runId = randomBytes(4).toString("hex");
  readonly watchdog = new Watchdog();
  private readonly images = new Map<string, Promise<LabImage>>();
  private acquired?: Promise<Engine>;
  private catalog?: Promise<ImageCatalog>;
  private started?: Promise<Rig>;
  private readonly slots: LimitFunction;

  constructor(private readonly options: WorkshopOptions = {}) {
    this.slots = pLimit(options.concurrency ?? cellsBeforeMeasuring);
  }

  engine(): Promise<Engine> {
    this.acquired ??= acquireEngine();
    return this.watchdog.race(this.acquired);
  }

  image(spec: ImageSpec): Promise<LabImage> {
    const key = JSON.stringify(spec);
    this.catalog ??= this.engine().then((engine) => new ImageCatalog(engine, this.options.onProgress));
    const image = this.images.get(key) ?? this.catalog.then((catalog) => catalog.ensure(spec));
    this.images.set(key, image);
    return this.watchdog.race(image);
  }

  rig(): Promise<Rig> {
    this.started ??= this.start();
    return this.watchdog.race(this.started);
  }

  /** Waits for room, opens a cell, and removes it afterwards. */
  async withCell<T>(work: (cell: Cell) => Promise<T>): Promise<T> {
    const rig = await this.rig();
    // The turn comes first, so that room is claimed only as it is used, and a later run can still get its share.
    const letNextIn = await takeTurn(rig.throttleOpening);
    return this.slots(async () => {
      if (this.watchdog.error) throw this.watchdog.error;
      const cell = new Cell(rig, this.options.proxyEngine ?? "pullrig", letNextIn);
      return (
        work(cell)
          // A publish that ended after the cell would leave a listener on an address of the next one.
          .finally(() => cell.settled().catch(() => undefined))
          .finally(() => this.requireRoomLeft(cell))
          .finally(() => cell.close())
      );
    }).finally(letNextIn);
  }

  async close(): Promise<void> {
    this.watchdog.fail(new RigError("The lab was closed."));
    const engine = await this.acquired?.catch(() => undefined);
    if (!engine) return;
    try {
      // What a dead engine held is swept by the next run.
      if (await engineAnswers(engine.docker))
        await within(removalSeconds, "the lab to be removed", this.remove(engine));
    } catch (error) {
      if (!(await engineAnswers(engine.docker))) return;
      throw new RigError(`The lab could not be removed (${messageOf(error)}). Run \`pullrig clean\`.`);
    } finally {
      await engine.release();
    }
  }

  private async remove(engine: Engine): Promise<void> {
    await this.started?.catch(() => undefined);
    await removeRun(engine, this.runId);
  }

  /**
   * A full disk or a lack of inotify instances can pass for a failure of containerd's, even for the expected one.
   * Each cell looks before it frees anything, and a shortage ends the whole run.
   */
  private async requireRoomLeft({ machines: [machine], watchdog }: Cell): Promise<void> {
    if (!machine || watchdog.error) return;
    const { status, stderr } = await machine.exec(["/usr/local/lib/pullrig/check-room"]);
    if (status !== outOfRoomStatus) return;
    this.watchdog.fail(new RigError(stderr.trim()));
    throw this.watchdog.error;
  }

  private async start(): Promise<Rig> {
    const inotifyInstances = inotifySetting();
    const engine = await this.engine();
    const [gateway, registry] = await Promise.all([
      this.image({ kind: "gateway" }),
      this.image({ kind: "registry" }),
      this.watchdog.wait(removalSeconds, "dead runs to be removed", sweepDeadRuns(engine)),
    ]);
    const images = { gateway: gateway.tag, registry: registry.tag };
    const rig = await startRig({ engine, runId: this.runId, images, watchdog: this.watchdog });
    this.fitToMachine(rig, inotifyInstances).catch((error: unknown) =>
      this.watchdog.fail(new RigError(messageOf(error))),
    );
    return rig;
  }

  // The gateway reads the limits, since the engine may be on another machine.
  private async fitToMachine(rig: Rig, inotifyInstances: number | undefined): Promise<void> {
    const limits = await (await rig.gateway).limits();
    limits.inotifyInstances = inotifyInstances ?? limits.inotifyInstances;
    requireRoomForOneCell(limits);
    // Other runs come and go.
    while (this.options.concurrency === undefined && !this.watchdog.error) {
      this.slots.concurrency = cellsThatFit(limits, await otherRuns(rig.placement.engine, this.runId));
      await pause(refitMs, undefined, { ref: false });
    }
  }
}
