import { randomBytes } from "node:crypto";
import pLimit, { type LimitFunction } from "p-limit";
import { acquireEngine, type Engine } from "../engine/connect.js";
import { ensureImages, type ImageSpec, type LabImage } from "../engine/images/index.js";
import { removeRun, sweepDeadRuns } from "../engine/sweep.js";
import { RigError } from "../errors.js";
import type { ProxyEngine } from "../services/protocol.js";
import { Watchdog } from "../watchdog.js";
import { cellsThatFit } from "./capacity.js";
import { Cell } from "./cell.js";
import { startRig, type Rig } from "./rig.js";

const cellsBeforeMeasuring = 2;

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
    const ensure = async (): Promise<LabImage> =>
      (await ensureImages(await this.engine(), [spec], this.options.onProgress))[0]!;
    const image = this.images.get(key) ?? ensure();
    this.images.set(key, image);
    return this.watchdog.race(image);
  }

  rig(): Promise<Rig> {
    this.started ??= this.start();
    return this.watchdog.race(this.started);
  }

  /** Waits for room, opens a cell, and removes it afterwards. */
  withCell<T>(work: (cell: Cell) => Promise<T>): Promise<T> {
    return this.slots(async () => {
      const rig = await this.rig();
      const letNextIn = await takeTurn(rig.throttleOpening);
      try {
        const cell = new Cell(rig, this.options.proxyEngine ?? "pullrig", letNextIn);
        return await work(cell).finally(() => cell.close());
      } finally {
        letNextIn();
      }
    });
  }

  async close(): Promise<void> {
    this.watchdog.fail(new RigError("The lab was closed."));
    const engine = await this.acquired?.catch(() => undefined);
    if (!engine) return;
    await this.started?.catch(() => undefined);
    await removeRun(engine, this.runId).finally(() => engine.release());
  }

  private async start(): Promise<Rig> {
    const engine = await this.engine();
    const [gateway, registry] = await Promise.all([
      this.image({ kind: "gateway" }),
      this.image({ kind: "registry" }),
      sweepDeadRuns(engine),
    ]);
    const images = { gateway: gateway.tag, registry: registry.tag };
    const rig = await startRig({ engine, runId: this.runId, images, watchdog: this.watchdog });
    // If the gateway fails, the watchdog tells every cell.
    if (this.options.concurrency === undefined) this.fitToMachine(rig).catch(() => undefined);
    return rig;
  }

  // The gateway reads the limits, since the engine may be on another machine.
  private async fitToMachine(rig: Rig): Promise<void> {
    this.slots.concurrency = cellsThatFit(await (await rig.gateway).limits());
  }
}
