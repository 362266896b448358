import type { Fault } from "../../proxy/index.js";
import { within } from "../support/deadline.js";
import { messageOf, RigError } from "../support/errors.js";
import { Redactor } from "../formats/secrets/redactor.js";
import type { Step, WrittenFile } from "../evidence/results.js";
import type { TrafficEvent } from "../evidence/traffic.js";
import { showLive } from "../node/live-output.js";
import { Machine } from "../node/machine.js";
import type { LabForNode, PullCircumstances, StepName, StepPlace } from "../node/steps.js";
import type { WatchOutput } from "../node/supervise.js";
import { UnreadFailures } from "../node/unread-failures.js";
import type { LabNetwork, ProxyProgram } from "../services/protocol.js";
import { proxyUrlOf } from "../services/proxy-urls.js";
import { Watchdog } from "../support/watchdog.js";
import { formatReference, parseReference } from "../formats/image-reference.js";
import { ScenarioEnded } from "./endings.js";
import { LabMachines, type RigForLab } from "./lab-machines.js";
import { LabServices } from "./lab-services.js";
import type { PullRecord } from "./pull-record.js";
import type { SharedNetwork } from "./shared-network.js";
import { trafficOfNode } from "./step-traffic.js";
import { translationRules } from "./translation.js";

let labsOpened = 0;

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
  /** Whoever changes it calls `services.networkChanged`. */
  readonly network: LabNetwork;
  readonly services: LabServices;
  readonly machines: LabMachines;
  private closing?: Promise<void>;
  private readonly leaveRig: () => void;

  constructor(
    readonly shared: SharedNetwork,
    proxyProgram: ProxyProgram,
    private readonly rig: RigForLab,
  ) {
    this.network = { proxyProgram, proxies: [], dns: [], nodes: [], hosts: [] };
    this.services = new LabServices(this.id, this.network, shared, this.watchdog);
    this.machines = new LabMachines(this, rig);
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

  settled(): Promise<void> {
    return this.services.settled();
  }

  /** Ends the scenario as skipped if another program stands in for our proxy. */
  needOwnProxy(feature: string): void {
    if (this.network.proxyProgram === "pullrig") return;
    this.skipReason ??= `It needs ${feature}, and with Squid the lab has only allow and deny rules and credentials.`;
    throw new Error(this.skipReason);
  }

  async beginStep(machine: StepPlace): Promise<number> {
    const rules = translationRules(this.network, this.shared.plan, this.translations);
    if (rules && rules !== this.translatedBy.get(machine)) {
      if (machine instanceof Machine)
        await machine.atEachBoot("translation", `nft -f /dev/stdin <<'END'\n${rules}\nEND\n`);
      else await machine.ask(["nft", "-f", "/dev/stdin"], rules);
      this.translatedBy.set(machine, rules);
    }
    await this.settled();
    return this.services.askGateway((gateway) => gateway.beginStep(this.id));
  }

  async trafficSince(time: number, nodeAddress: string): Promise<TrafficEvent[]> {
    const records = await Promise.all([
      this.services.askGateway((gateway) => gateway.records(this.id, time)),
      this.services.askRegistry((registry) => registry.records(this.id, time)),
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
      .then(() => this.machines.requireRoomLeft())
      .finally(() => this.clear())
      .finally(this.rig.onClosed));
  }

  /** Removes the nodes, and clears the lab's addresses before they go back to the pools. */
  private async clear(): Promise<void> {
    this.leaveRig();
    this.watchdog.fail(new ScenarioEnded(this.stepsUnderWay));
    // A broken rig is removed as a whole.
    if (this.rig.watchdog.error) return;
    // A service that has stopped never answers, and a deadline that outlived the rig would keep Node running.
    await within(120, "a lab to be removed", this.rig.watchdog.race(this.release())).catch((error: unknown) => {
      this.rig.watchdog.fail(new RigError(`The rig could not clear a lab: ${messageOf(error)}`));
    });
  }

  private async release(): Promise<void> {
    await this.machines.remove();
    await this.services.removeLab();
    const { pools } = this.shared;
    pools.proxies.giveBack(this.network.proxies);
    pools.nodes.giveBack(this.network.nodes);
    pools.hosts.giveBack(this.network.hosts);
  }
}
