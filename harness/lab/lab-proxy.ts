import { newAuthority, certificateFor } from "../../proxy/certificates.js";
import { checkConfig } from "../../proxy/config.js";
import type { Fault, ProxyConfig, RefusalMode, Rule } from "../../proxy/index.js";
import { requireKnownOptions, UsageError } from "../errors.js";
import { admitLogin } from "../node/logins.js";
import type { Login, ProxyEntry } from "../services/protocol.js";
import type { Cell } from "./cell.js";
import { parseRegistry } from "../formats/image-reference.js";

export type RuleOptions = Pick<Rule, "refusal" | "method" | "path">;
type RuleArguments = [...patterns: string[]] | [...patterns: string[], options: RuleOptions];

type WithoutId<T> = T extends unknown ? Omit<T, "id"> : never;
export type FaultOptions = WithoutId<Fault>;

export interface InjectedFault {
  /** How often it has fired so far. */
  hits(): Promise<number>;
  /** Later requests no longer meet it. It must still have fired. */
  remove(): void;
}

/** A forward proxy of the cell. It allows every lab host until it is given rules. Changes hold from the next request. */
export class LabProxy {
  private readonly entry: ProxyEntry;

  constructor(
    private readonly cell: Cell,
    name: string,
  ) {
    const config: ProxyConfig = { rules: [], otherwise: "allow", trust: [cell.rig.authority.cert] };
    this.entry = { name, address: cell.rig.pools.proxies.take(), port: 3128, config, unreachable: [] };
    cell.network.proxies.push(this.entry);
  }

  get host(): string {
    return this.entry.name;
  }

  get port(): number {
    return this.entry.port;
  }

  get address(): string {
    return this.entry.address;
  }

  /** With no login in it. */
  get url(): string {
    return `${this.entry.config.tls ? "https" : "http"}://${this.host}:${this.port}`;
  }

  /** With the login percent-encoded, as a URL needs it. A unit file needs each % doubled on top of that. */
  urlWith(login: Login): string {
    requireKnownOptions("A login", login, ["user", "password"]);
    const { user, password } = login;
    return this.url.replace("//", `//${encodeURIComponent(user)}:${encodeURIComponent(password)}@`);
  }

  /** Puts the proxy at another name and port, such as those that a customer's files have. */
  moveTo(hostAndPort: string): void {
    if (this.entry.config.tls) throw new UsageError("Call moveTo() before useTls(), whose certificate holds the name.");
    const { host, port } = parseRegistry(hostAndPort, this.port);
    Object.assign(this.entry, { name: host, port });
    this.cell.networkChanged();
  }

  /** Makes the rules an allow-list: from now on, what no rule matches is denied. The last rule that matches decides. */
  allow(...patterns: RuleArguments): void {
    this.change({ rules: this.withRules("allow", patterns), otherwise: "deny" });
  }

  deny(...patterns: RuleArguments): void {
    this.change({ rules: this.withRules("deny", patterns) });
  }

  /** Back to allowing every lab host. */
  clearRules(): void {
    this.change({ rules: [], otherwise: "allow" });
  }

  /** How it refuses, where a rule does not say. */
  refuseWith(refusal: RefusalMode): void {
    if (refusal !== "403") this.cell.needOwnProxy(`a refusal by ${refusal}`);
    this.change({ refusal });
  }

  /** From now on it wants a Basic login: this one, or one that was given before. */
  requireLogin(login: Login): void {
    admitLogin(login, this.cell.redactor);
    this.change({ logins: [...(this.entry.config.logins ?? []), login] });
  }

  /** It has no way to these names or addresses, as a proxy outside the firewall has none to a cluster's own registry. */
  cannotReach(...hosts: string[]): void {
    this.entry.unreachable.push(...hosts.map((host) => parseRegistry(host).host));
    this.cell.networkChanged();
  }

  /** The proxy itself speaks TLS from now on, and `url` says so. Nodes trust its certificate. */
  async useTls(): Promise<void> {
    this.cell.needOwnProxy("a proxy that speaks TLS");
    this.change({ tls: await certificateFor(this.cell.rig.authority, this.host) });
  }

  /** Decrypts TLS under a CA of its own, which no node trusts yet. Gives that CA, in PEM. */
  async intercept(options: { except?: string[] } = {}): Promise<string> {
    requireKnownOptions("lab.proxy.intercept()", options, ["except"]);
    const { except = [] } = options;
    this.cell.needOwnProxy("TLS interception");
    const authority = this.entry.config.intercept?.authority ?? (await newAuthority("Corporate inspection CA"));
    this.change({ intercept: { authority, except } });
    return authority.cert;
  }

  /** Sends every request on to a new proxy, and gives that one. */
  addParent(options: { login?: Login } = {}): LabProxy {
    requireKnownOptions("lab.proxy.addParent()", options, ["login"]);
    const { login } = options;
    this.cell.needOwnProxy("a parent proxy");
    const parent = new LabProxy(this.cell, `parent${this.cell.network.proxies.length}.corp.test`);
    if (login) admitLogin(login, this.cell.redactor);
    this.entry.parent = { address: parent.address, login };
    this.cell.networkChanged();
    return parent;
  }

  /** A scenario in which the fault never fires fails. */
  fault(options: FaultOptions): InjectedFault {
    this.cell.needOwnProxy("a fault");
    const fault = { ...options, id: `fault${this.cell.faults.length + 1}` } as Fault;
    const others = (): Fault[] => (this.entry.config.faults ?? []).filter((other) => other !== fault);
    this.change({ faults: [...others(), fault] });
    this.cell.faults.push(fault);
    return {
      hits: async () => (await this.cell.faultHits())[fault.id] ?? 0,
      remove: () => this.change({ faults: others() }),
    };
  }

  private withRules(action: Rule["action"], args: (string | RuleOptions)[]): Rule[] {
    if (args.some(Array.isArray)) throw new UsageError(`Give ${action}() each pattern as an argument of its own.`);
    const options: RuleOptions = args.find((argument) => typeof argument === "object") ?? {};
    requireKnownOptions(`lab.proxy.${action}()`, options, ["refusal", "method", "path"]);
    if (options.method || options.path) this.cell.needOwnProxy("a rule on the method or path");
    if (options.refusal && options.refusal !== "403") this.cell.needOwnProxy(`a refusal by ${options.refusal}`);
    const patterns = args.filter((argument) => typeof argument === "string");
    return [...this.entry.config.rules, ...patterns.map((pattern) => ({ action, pattern, ...options }))];
  }

  private change(changes: Partial<ProxyConfig>): void {
    const config = { ...this.entry.config, ...changes };
    checkConfig(config);
    this.entry.config = config;
    this.cell.networkChanged();
  }
}
