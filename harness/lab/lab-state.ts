import type { LimitFunction } from "p-limit";
import type { Fault } from "../../proxy/index.js";
import { within } from "../support/deadline.js";
import type { ImageSpec, LabImage } from "../engine/images/index.js";
import { messageOf, RigError, UsageError } from "../support/errors.js";
import { Redactor } from "../formats/secrets/redactor.js";
import type { Program, Step, WrittenFile } from "../evidence/results.js";
import type { TrafficEvent } from "../evidence/traffic.js";
import { showLive } from "../node/live-output.js";
import { Machine } from "../node/machine.js";
import type { LabForNode, PullCircumstances, StepName, StepPlace } from "../node/steps.js";
import type { WatchOutput } from "../node/supervise.js";
import { UnreadFailures } from "../node/unread-failures.js";
import type { LabNetwork, GatewayApi, NodeEntry, ProxyProgram, RegistryApi } from "../services/protocol.js";
import { proxyUrlOf } from "../services/proxy-urls.js";
import type { Runtime } from "../runtimes/runtime.js";
import type { Holder } from "../testcontainers/holder.js";
import { Watchdog } from "../support/watchdog.js";
import { formatReference, parseReference } from "../formats/image-reference.js";
import type { ProgramVersions } from "./program-versions.js";
import type { PullRecord } from "./pull-record.js";
import type { SharedNetwork } from "./shared-network.js";
import type { Service } from "./service.js";
import { trafficOfNode } from "./step-traffic.js";
import { translationRules } from "./translation.js";

const answerSeconds = 60;
const slowestBytesPerSecond = 1024 ** 2;
const outOfRoomStatus = 75;
let labsOpened = 0;

/** Breaks off the calls that a scenario has left under way. Unlike other rig errors, it is the scenario's fault. */
export class ScenarioEnded extends RigError {
  constructor(stepsUnderWay: Iterable<StepName>) {
    const steps = [...stepsUnderWay].map(({ action, subject }) => `${action} ${subject}`).join(", ");
    super(`The scenario ended with a call still under way${steps && ` (${steps})`}. Is an \`await\` missing in it?`);
  }
}

export class RigClosed extends RigError {
  constructor() {
    super("The lab was closed.");
  }
}

/** What a lab needs from the rig that it is in. */
export interface RigForLab {
  watchdog: Watchdog;
  image(spec: ImageSpec): Promise<LabImage>;
  versions: ProgramVersions;
  /** The images whose daemon has been seen to start. */
  soundImages: Set<string>;
  throttleBoot: LimitFunction;
  onBooted?(): void;
  onClosed(): void;
}

/** One scenario's share of the rig: its addresses, rules, nodes and evidence. `Lab` is its face to the scenario. */
export class LabState implements LabForNode {
  readonly id = `lab${++labsOpened}`;
  readonly watchdog = new Watchdog();
  readonly redactor = new Redactor();
  readonly steps: Step[] = [];
  readonly stepsUnderWay = new Set<StepName>();
  readonly unreadFailures = new UnreadFailures();
  readonly files: WrittenFile[] = [];
  readonly failedPulls = new Map<Step, PullRecord>();
  /** The seconds that each node took to boot. */
  readonly boots: number[] = [];
  readonly programs: Program[] = [];
  readonly machines: Machine[] = [];
  /** How many of the network's nodes are the user's containers. */
  containerCount = 0;
  /** Digests by full reference. */
  readonly published = new Map<string, string>();
  /** Every fault that the scenario has injected, even if it has been removed since. */
  readonly faults: Fault[] = [];
  /** Set when the scenario asks for something that this lab's proxy program lacks. */
  skipReason?: string;
  publish?: LabForNode["publish"];
  /** Whoever sets it gets each line of the commands' output as it comes, redacted. */
  showOutput?: (node: string, line: string) => void;
  /** Host names by outside address. */
  translations?: Record<string, string>;
  private readonly translatedBy = new WeakMap<StepPlace, string>();
  /** Whoever changes it calls `networkChanged`. */
  readonly network: LabNetwork;
  private networkSent: Promise<void> = Promise.resolve();
  private sendQueued = false;
  private publishing: Promise<unknown> = Promise.resolve();
  private updateUnderWay?: Promise<void>;
  private readonly starts: Promise<Machine | Holder>[] = [];
  private closing?: Promise<void>;
  private readonly leaveRig: () => void;

  constructor(
    readonly shared: SharedNetwork,
    proxyProgram: ProxyProgram,
    private readonly rig: RigForLab,
  ) {
    this.network = { proxyProgram, proxies: [], dns: [], nodes: [], hosts: [] };
    this.leaveRig = rig.watchdog.onFailure((error) => this.watchdog.fail(error));
  }

  get isClosed(): boolean {
    return this.closing !== undefined;
  }

  get nodeCount(): number {
    return this.network.nodes.length - this.containerCount;
  }

  proxyUrl(): string {
    return proxyUrlOf(this.network.proxies[0]!);
  }

  watcherFor({ name }: StepPlace): WatchOutput | undefined {
    const { showOutput, redactor } = this;
    return showOutput && ((output) => showLive(output, redactor, (line) => showOutput(name, line)));
  }

  async askGateway<T>(question: (gateway: Service<GatewayApi>) => Promise<T>): Promise<T> {
    // A service's start has a longer deadline of its own, and does not count against the answer's.
    await this.watchdog.race(this.shared.gateway);
    return this.watchdog.wait(answerSeconds, "the gateway to answer", this.shared.gateway.then(this.ifSound(question)));
  }

  /** A question that makes it work through `bytes` gets more time. */
  async askRegistry<T>(question: (registry: Service<RegistryApi>) => Promise<T>, bytes = 0): Promise<T> {
    await this.watchdog.race(this.shared.registry);
    const seconds = answerSeconds + Math.floor(bytes / slowestBytesPerSecond);
    return this.watchdog.wait(seconds, "the registry to answer", this.shared.registry.then(this.ifSound(question)));
  }

  /** Sends the change without waiting. The next step waits for it. */
  networkChanged(): void {
    if (this.sendQueued) return;
    this.sendQueued = true;
    this.networkSent = this.networkSent.then(() =>
      this.askGateway((gateway) => {
        this.sendQueued = false;
        return (this.updateUnderWay = gateway.updateLab(this.id, this.network));
      }),
    );
    this.networkSent.catch(() => undefined);
  }

  /** Images go to the registry in order, while the scenario goes on to boot its node. */
  queuePublish<T>(publish: () => Promise<T>): Promise<T> {
    const done = this.publishing.then(publish);
    this.publishing = done;
    done.catch(() => undefined);
    return done;
  }

  /** Resolves once the network and the images are as the scenario has asked. */
  async settled(): Promise<void> {
    await this.publishing;
    await this.networkSent;
  }

  /** Ends the scenario as skipped if another program stands in for our proxy. */
  needOwnProxy(feature: string): void {
    if (this.network.proxyProgram === "pullrig") return;
    this.skipReason ??= `It needs ${feature}, and with Squid the lab has only allow and deny rules and credentials.`;
    throw new Error(this.skipReason);
  }

  async faultHits(): Promise<Record<string, number>> {
    await this.networkSent;
    return this.askGateway((gateway) => gateway.faultHits(this.id));
  }

  async boot(
    node: Omit<NodeEntry, "address">,
    runtime: Runtime,
    image: ImageSpec,
    daemonCanWait = false,
  ): Promise<Machine> {
    const address = this.shared.pools.nodes.take();
    const role = `${this.id}-node${this.network.nodes.push({ ...node, address })}`;
    this.networkChanged();
    const { tag } = await this.rig.image(image).catch((error: unknown) => {
      if (!(error instanceof UsageError)) this.watchdog.fail(new RigError(messageOf(error)));
      throw error;
    });
    const spec = {
      role,
      name: node.name,
      address,
      image: tag,
      runtime,
      trustedCertificate: this.shared.authority.cert,
    };
    const boot = async (): Promise<Machine> => {
      const startedAt = performance.now();
      // An image's first boot is whole, or a daemon that cannot start at all would pass for the scenario's failure.
      const putOffDaemon = daemonCanWait && this.rig.soundImages.has(tag);
      const start = Machine.start(this.shared.placement, { ...spec, putOffDaemon }, this.watchdog);
      this.starts.push(start);
      const machine = await this.watchdog.wait(120, "the engine to start a node", start);
      await machine.booted();
      this.boots.push(Math.round(performance.now() - startedAt) / 1000);
      this.machines.push(machine);
      await this.noteVersion(machine, runtime);
      this.rig.soundImages.add(tag);
      this.rig.onBooted?.();
      return machine;
    };
    return this.watchdog.race(this.rig.throttleBoot(this.ifSound(boot), undefined));
  }

  /** Puts a program of a booted node in the results. */
  async noteVersion(machine: Machine, { name, version: command }: Pick<Runtime, "name" | "version">): Promise<void> {
    const version = command && (await this.rig.versions.of(machine, command));
    if (version) this.programs.push({ name, version, node: machine.name });
  }

  /** What `start` makes of the gateway's image is removed with the lab. */
  async startHolder(start: (image: string) => Promise<Holder>): Promise<Holder> {
    const { tag } = await this.rig.image({ kind: "gateway" });
    const started = this.ifSound(start)(tag);
    this.starts.push(started);
    const holder = await this.watchdog.wait(120, "the engine to start a container", started);
    this.rig.onBooted?.();
    return holder;
  }

  async beginStep(machine: StepPlace): Promise<number> {
    const rules = translationRules(this.network, this.shared.plan, this.translations);
    if (rules && rules !== this.translatedBy.get(machine)) {
      await machine.ask(["nft", "-f", "/dev/stdin"], rules);
      this.translatedBy.set(machine, rules);
    }
    await this.settled();
    return this.askGateway((gateway) => gateway.beginStep(this.id));
  }

  async trafficSince(time: number, nodeAddress: string): Promise<TrafficEvent[]> {
    const records = await Promise.all([
      this.askGateway((gateway) => gateway.records(this.id, time)),
      this.askRegistry((registry) => registry.records(this.id, time)),
    ]);
    return trafficOfNode(records.flat(), time, nodeAddress, this.network);
  }

  noteFailedPull(step: Step, circumstances: PullCircumstances): void {
    this.failedPulls.set(step, { ...circumstances, network: structuredClone(this.network) });
  }

  publishedDigests(image?: string): string[] {
    if (image === undefined) return [...this.published.values()];
    const reference = parseReference(image);
    if (reference.digest) return [reference.digest];
    const own = this.published.get(formatReference(reference));
    // A mirror serves an image that was published under another registry's name.
    const sameImage = ([name]: [string, string]): boolean =>
      name.endsWith(`/${reference.repository}:${reference.tag ?? "latest"}`);
    return own ? [own] : [...this.published].filter(sameImage).map(([, digest]) => digest);
  }

  /** Rejects only if the machine has run out of room. */
  close(): Promise<void> {
    // A publish that ended after the lab would leave a listener on an address of the next one.
    return (this.closing ??= this.settled()
      .catch(() => undefined)
      .then(() => this.requireRoomLeft())
      .finally(() => this.clear())
      .finally(this.rig.onClosed));
  }

  /**
   * A full disk or a lack of inotify instances can pass for a runtime's failure, even for the expected one.
   * Each lab looks before it frees anything, and a shortage ends the whole run.
   */
  private async requireRoomLeft(): Promise<void> {
    const [machine] = this.machines;
    if (!machine || this.watchdog.error) return;
    const { status, stderr } = await machine.exec(["/usr/local/lib/pullrig/check-room"], { mayPrecedeDaemon: true });
    if (status !== outOfRoomStatus) return;
    this.rig.watchdog.fail(new RigError(stderr.trim()));
    throw this.rig.watchdog.error;
  }

  /** Removes the nodes, and clears the lab's addresses before they go back to the pools. */
  private async clear(): Promise<void> {
    this.leaveRig();
    this.watchdog.fail(new ScenarioEnded(this.stepsUnderWay));
    // A broken rig is removed as a whole.
    if (this.rig.watchdog.error) return;
    await this.rig.watchdog.race(within(120, "a lab to be removed", this.release())).catch((error: unknown) => {
      this.rig.watchdog.fail(new RigError(`The rig could not clear a lab: ${messageOf(error)}`));
    });
  }

  private async release(): Promise<void> {
    const { gateway, registry, pools } = this.shared;
    await Promise.all(
      this.starts.map((start) =>
        start.then(
          (machine) => machine.remove(),
          () => undefined,
        ),
      ),
    );
    // An update that is still under way would start a proxy after its lab has gone.
    await this.updateUnderWay?.catch(() => undefined);
    await (await gateway).removeLab(this.id);
    await (await registry).removeLab(this.id);
    pools.proxies.giveBack(this.network.proxies);
    pools.nodes.giveBack(this.network.nodes);
    pools.hosts.giveBack(this.network.hosts);
  }

  /** Work that was queued must not start once the lab is broken or closed. */
  private ifSound<Argument, T>(work: (argument: Argument) => Promise<T>): (argument: Argument) => Promise<T> {
    return (argument) => (this.watchdog.error ? Promise.reject(this.watchdog.error) : work(argument));
  }
}
