import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import pLimit from "p-limit";
import { within } from "../support/deadline.js";
import { acquireEngine, type Engine } from "../engine/connect.js";
import { engineAnswers } from "../engine/health.js";
import { ImageCatalog, type BuildListeners } from "../engine/images/catalog.js";
import type { ImageSpec, LabImage } from "../engine/images/index.js";
import { removeRun, sweepDeadRuns } from "../engine/sweep.js";
import { defaultVersion } from "../support/versions.js";
import { messageOf, requireKnownOptions, RigError, UsageError } from "../support/errors.js";
import type { ProxyProgram } from "../evidence/results.js";
import { Turns, type EndTurn } from "../support/turns.js";
import { Watchdog } from "../support/watchdog.js";
import { inotifySetting, labsThatFit, otherRuns, requireRoomForOneLab } from "./capacity.js";
import { parseColumns, type Column } from "./columns.js";
import { RigClosed } from "./endings.js";
import { bootMachine } from "./lab-machines.js";
import { LabState } from "./lab-state.js";
import { Lab } from "./lab.js";
import { ProgramVersions } from "./program-versions.js";
import { Room } from "./room.js";
import { startSharedNetwork, type SharedNetwork } from "./shared-network.js";
import { SpareNodes, type Boot } from "./spare-nodes.js";

const labsBeforeMeasuring = 1;
const refitMs = 2000;
const removalSeconds = 120;
/** A lab that waits for a build has no node, but it does have addresses and a proxy. */
const mostLabsAwaitingBuilds = 64;

export interface RigOptions {
  /** How many labs may be open at once. Unless given, as many as the engine's machine has room for. */
  concurrency?: number;
  /** Ours unless given. */
  proxyProgram?: ProxyProgram;
  /** Hears of image builds. */
  onProgress?: (line: string) => void;
}

export interface LabOptions {
  /** One version, in any form that `--containerd` takes. The default node's unless given. */
  containerd?: string;
}

interface InternalOptions extends RigOptions, BuildListeners {
  /** The rig serves one run after another, and boots nodes ahead for the next. */
  keepsSpares?: boolean;
}

interface WantedImage {
  image: Promise<LabImage>;
  /** Resolves as soon as that is known, and so before a build ends. */
  needsBuild: Promise<boolean>;
}

/** What the labs of one run share: the engine, the images and a network. It starts each when first asked. */
export class Rig {
  readonly runId = randomBytes(4).toString("hex");
  readonly watchdog = new Watchdog();
  private readonly images = new Map<string, WantedImage>();
  private readonly versions = new ProgramVersions();
  private readonly soundImages = new Set<string>();
  private acquired?: Promise<Engine>;
  private catalog?: Promise<ImageCatalog>;
  private started?: Promise<SharedNetwork>;
  private readonly rooms: Turns;
  /** Boots take CPU, while most of a lab's time is spent waiting. */
  private readonly boots = pLimit(1);
  private readonly openings = new Turns(1);
  private labsAwaitingBuilds = 0;
  /** How many labs and spare nodes fit on the machine. */
  private capacity: number;
  private hasImageFailed = false;
  private spares?: SpareNodes;

  constructor(private readonly options: InternalOptions = {}) {
    this.capacity = options.concurrency ?? labsBeforeMeasuring;
    this.rooms = new Turns(this.capacity);
  }

  engine(): Promise<Engine> {
    this.acquired ??= acquireEngine();
    return this.watchdog.race(this.acquired);
  }

  image(spec: ImageSpec): Promise<LabImage> {
    return this.watchdog.race(this.want(spec).image);
  }

  /** Has other builds make way for what a lab on this column needs. The caller goes on to ask for its image, and to `start`. */
  buildFirst({ image }: Column): void {
    const nodes = image.kind === "node" ? [image] : [];
    this.imageCatalog()
      .then((catalog) => catalog.putFirst([{ kind: "gateway" }, { kind: "registry" }, ...nodes]))
      // Whoever asks for an image gets the same error.
      .catch(() => undefined);
  }

  start(): Promise<SharedNetwork> {
    this.started ??= this.startNetwork();
    return this.watchdog.race(this.started);
  }

  /** Waits for room, and opens a lab that is the caller's to close. */
  async lab(options: LabOptions = {}): Promise<Lab> {
    requireKnownOptions("rig.lab()", options, ["containerd"]);
    const [column, ...others] = parseColumns(String(options.containerd ?? defaultVersion.label));
    if (!column || others.length > 0) throw new UsageError("A lab has one containerd. Open a lab for each version.");
    return new Lab(await this.open(), column);
  }

  /**
   * Runs `work` in a lab of its own. Labs open at the pace of the boots, so a lab's time is not that of a queue.
   * Of those that wait to open, the one with the lowest rank goes first.
   */
  async withLab<T>(column: Column, work: (lab: Lab, state: LabState) => Promise<T>, rank = 0): Promise<T> {
    await this.start();
    // The turn comes first, so that room is claimed only as it is used, and a later run can still get its share.
    const letNextIn = await this.openings.take(rank);
    let state: LabState | undefined;
    try {
      state = await this.open(letNextIn);
      return await work(new Lab(state, column), state);
    } finally {
      await Promise.resolve(state?.close()).finally(letNextIn);
    }
  }

  /** Resolves once it is building, starting and booting nothing, or has broken. */
  async idle(): Promise<void> {
    const services = this.started?.then(({ gateway, registry }) => Promise.all([gateway, registry]));
    const images = [...this.images.values()].map(({ image }) => image);
    await this.watchdog.race(Promise.allSettled([services, ...images, this.spares?.settled()])).catch(() => undefined);
  }

  /** Boots nodes like the last run's, and forgets which images it found, since the user may rebuild one of theirs. */
  prepareNextRun(): void {
    this.images.clear();
    // A catalog remembers its failures, and the next run should try again.
    if (this.hasImageFailed) this.catalog = undefined;
    this.hasImageFailed = false;
    // One lab must fit beside the spares, unless the limit is the user's and not the machine's.
    this.spares?.restock(this.options.concurrency ?? this.capacity - 1);
  }

  /** Removes all that it has started, with any lab that is still open. */
  async close(): Promise<void> {
    this.watchdog.fail(new RigClosed());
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

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private imageCatalog(): Promise<ImageCatalog> {
    return (this.catalog ??= this.engine().then((engine) => new ImageCatalog(engine, this.options)));
  }

  private want(spec: ImageSpec): WantedImage {
    const key = JSON.stringify(spec);
    const known = this.images.get(key);
    if (known) return known;
    let onMissing: () => void;
    const missing = new Promise<boolean>((resolve) => (onMissing = () => resolve(true)));
    const image = this.imageCatalog().then((catalog) => catalog.ensure(spec, onMissing));
    const wanted = { image, needsBuild: Promise.race([missing, Promise.allSettled([image]).then(() => false)]) };
    // Once it has settled, nobody waits for it.
    void Promise.allSettled([image]).then(() => (wanted.needsBuild = Promise.resolve(false)));
    image.catch(() => (this.hasImageFailed = true));
    this.images.set(key, wanted);
    return wanted;
  }

  /** With `letNextIn`, a lab that has no node yet makes way for others while an image of its own is built. */
  private async open(letNextIn?: EndTurn): Promise<LabState> {
    const shared = await this.start();
    const room = new Room(this.rooms);
    await this.watchdog.race(room.entered());
    if (this.watchdog.error) {
      room.leave();
      throw this.watchdog.error;
    }
    const canMakeWay = (): boolean =>
      state.machines.booted.length === 0 && !state.isClosed && this.labsAwaitingBuilds < mostLabsAwaitingBuilds;
    const image = async (spec: ImageSpec): Promise<LabImage> => {
      if (letNextIn && (await this.watchdog.race(this.want(spec).needsBuild)) && canMakeWay()) {
        letNextIn();
        this.labsAwaitingBuilds++;
        await this.watchdog.race(room.lendDuring(this.image(spec))).finally(() => this.labsAwaitingBuilds--);
      }
      return this.image(spec);
    };
    const state: LabState = new LabState(shared, this.options.proxyProgram ?? "pullrig", {
      watchdog: this.watchdog,
      image,
      versions: this.versions,
      soundImages: this.soundImages,
      throttleBoot: this.boots,
      spares: this.spares,
      onBooted: letNextIn,
      onClosed: () => room.leave(),
    });
    return state;
  }

  private async remove(engine: Engine): Promise<void> {
    await this.started?.catch(() => undefined);
    await removeRun(engine, this.runId);
  }

  private async startNetwork(): Promise<SharedNetwork> {
    const inotifyInstances = inotifySetting();
    const engine = await this.engine();
    this.boots.concurrency = engine.cores;
    this.openings.setLimit(engine.cores + 1);
    const [gateway, registry] = await Promise.all([
      this.image({ kind: "gateway" }),
      this.image({ kind: "registry" }),
      this.watchdog.wait(removalSeconds, "dead runs to be removed", sweepDeadRuns(engine)),
    ]);
    const images = { gateway: gateway.tag, registry: registry.tag };
    const shared = await startSharedNetwork({ engine, runId: this.runId, images, watchdog: this.watchdog });
    if (this.options.keepsSpares) {
      const boot = (...how: Parameters<Boot>): ReturnType<Boot> => this.boots(bootMachine, shared.placement, ...how);
      this.spares = new SpareNodes(shared, boot, this.watchdog);
    }
    this.fitToMachine(shared, inotifyInstances).catch((error: unknown) =>
      this.watchdog.fail(new RigError(messageOf(error))),
    );
    return shared;
  }

  // The gateway reads the limits, since the engine may be on another machine.
  private async fitToMachine(shared: SharedNetwork, inotifyInstances: number | undefined): Promise<void> {
    const limits = await (await shared.gateway).limits();
    limits.inotifyInstances = inotifyInstances ?? limits.inotifyInstances;
    requireRoomForOneLab(limits);
    // Other runs come and go.
    while (this.options.concurrency === undefined && !this.watchdog.error) {
      this.capacity = labsThatFit(limits, await otherRuns(shared.placement.engine, this.runId));
      this.rooms.setLimit(Math.max(1, this.capacity - (this.spares?.count ?? 0)));
      await pause(refitMs, undefined, { ref: false });
    }
  }
}
