import { within } from "../deadline.js";
import type { LabImage } from "../engine/images/index.js";
import { messageOf, RigError } from "../errors.js";
import { Redactor } from "../evidence/redaction.js";
import type { Step, WrittenFile } from "../evidence/results.js";
import type { TrafficEvent } from "../evidence/traffic.js";
import { Machine } from "../node/machine.js";
import type { NodeCell } from "../node/steps.js";
import type { CellNetwork, GatewayApi, NodeEntry, RegistryApi } from "../services/protocol.js";
import { Watchdog } from "../watchdog.js";
import { formatReference, parseReference } from "./reference.js";
import type { Rig } from "./rig.js";
import type { Service } from "./service.js";
import { trafficOfNode } from "./step-traffic.js";

const answerSeconds = 60;
let cellsOpened = 0;

/** One scenario's share of the rig: its addresses, rules, nodes and evidence. `Lab` is its face to the scenario. */
export class Cell implements NodeCell {
  readonly id = `cell${++cellsOpened}`;
  readonly watchdog = new Watchdog();
  readonly redactor = new Redactor();
  readonly steps: Step[] = [];
  readonly files: WrittenFile[] = [];
  readonly machines: Machine[] = [];
  /** Digests by full reference. */
  readonly published = new Map<string, string[]>();
  /** Whoever changes it calls `networkChanged`. */
  readonly network: CellNetwork;
  private networkSent?: Promise<void>;
  private readonly starts: Promise<Machine>[] = [];
  private readonly leaveRig: () => void;

  constructor(
    readonly rig: Rig,
    private readonly onBooted: () => void,
  ) {
    const address = rig.pools.proxies.take();
    const proxy = { name: "proxy.corp.test", address, port: 3128, config: { rules: [], otherwise: "allow" as const } };
    this.network = { proxy, nodes: [], hosts: [] };
    this.leaveRig = rig.watchdog.onFailure((error) => this.watchdog.fail(error));
  }

  askGateway<T>(question: (gateway: Service<GatewayApi>) => Promise<T>): Promise<T> {
    return this.watchdog.wait(answerSeconds, "the gateway to answer", this.rig.gateway.then(this.ifSound(question)));
  }

  askRegistry<T>(question: (registry: Service<RegistryApi>) => Promise<T>): Promise<T> {
    return this.watchdog.wait(answerSeconds, "the registry to answer", this.rig.registry.then(this.ifSound(question)));
  }

  /** Sends the change without waiting. The next step waits for it. */
  networkChanged(): void {
    const previous = this.networkSent ?? Promise.resolve();
    this.networkSent = previous.then(() => this.askGateway((gateway) => gateway.updateCell(this.id, this.network)));
    this.networkSent.catch(() => undefined);
  }

  async boot(node: Omit<NodeEntry, "address">, image: Promise<LabImage>): Promise<Machine> {
    const address = this.rig.pools.nodes.take();
    const role = `${this.id}-node${this.network.nodes.push({ ...node, address })}`;
    this.networkChanged();
    const { tag } = await image.catch((error: unknown) => {
      this.watchdog.fail(new RigError(messageOf(error)));
      throw error;
    });
    const spec = { role, name: node.name, address, image: tag, trustedCertificate: this.rig.authority.cert };
    const boot = async (): Promise<Machine> => {
      const start = Machine.start(this.rig.placement, spec, this.watchdog);
      this.starts.push(start);
      const machine = await this.watchdog.wait(120, "the engine to start a node", start);
      await machine.booted();
      this.machines.push(machine);
      this.onBooted();
      return machine;
    };
    return this.watchdog.race(this.rig.throttleBoot(this.ifSound(boot), undefined));
  }

  async beginStep(): Promise<number> {
    await this.networkSent;
    return this.askGateway((gateway) => gateway.now());
  }

  async trafficSince(time: number, nodeAddress: string): Promise<TrafficEvent[]> {
    const records = await Promise.all([
      this.askGateway((gateway) => gateway.records(this.id, time)),
      this.askRegistry((registry) => registry.records(this.id, time)),
    ]);
    return trafficOfNode(records.flat(), time, nodeAddress, this.network);
  }

  publishedDigests(image?: string): string[] {
    if (image === undefined) return [...this.published.values()].flat();
    const reference = parseReference(image);
    return reference.digest ? [reference.digest] : (this.published.get(formatReference(reference)) ?? []);
  }

  readonly noteSecretsIn = (text: string): void => this.redactor.learnFrom(text);

  /** Removes the nodes, and clears the cell's addresses before they go back to the pools. */
  async close(): Promise<void> {
    this.leaveRig();
    this.watchdog.fail(new RigError("The scenario has ended. Is an `await` missing in it?"));
    // A broken rig is removed as a whole.
    if (this.rig.watchdog.error) return;
    await this.rig.watchdog.race(within(120, "a cell to be removed", this.release())).catch((error: unknown) => {
      this.rig.watchdog.fail(new RigError(`The lab could not clear a cell: ${messageOf(error)}`));
    });
  }

  private async release(): Promise<void> {
    const { gateway, registry, pools } = this.rig;
    await Promise.all(
      this.starts.map((start) =>
        start.then(
          (machine) => machine.remove(),
          () => undefined,
        ),
      ),
    );
    await (await gateway).removeCell(this.id);
    await (await registry).removeCell(this.id);
    pools.proxies.giveBack([this.network.proxy]);
    pools.nodes.giveBack(this.network.nodes);
    pools.hosts.giveBack(this.network.hosts);
  }

  /** Work that was queued must not start once the cell is broken or closed. */
  private ifSound<Argument, T>(work: (argument: Argument) => Promise<T>): (argument: Argument) => Promise<T> {
    return (argument) => (this.watchdog.error ? Promise.reject(this.watchdog.error) : work(argument));
  }
}
