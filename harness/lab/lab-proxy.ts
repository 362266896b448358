import { isIPv6 } from "node:net";
import { newAuthority, certificateFor } from "../../proxy/certificates.js";
import { checkWholeNumber } from "../../proxy/checks.js";
import { checkConfig } from "../../proxy/config.js";
import type { Fault, ProxyConfig, RefusalMode, ProxyRule } from "../../proxy/index.js";
import { requireKnownOptions, requireOneOf, UsageError } from "../support/errors.js";
import { pollUntil } from "../support/deadline.js";
import { deadlineSeconds, type DeadlineOptions } from "../node/duration.js";
import { admitLogin } from "../node/logins.js";
import { windowsSchemes, type ProxyEntry } from "../services/protocol.js";
import { proxyUrlOf, withLogin } from "../services/proxy-urls.js";
import type { LabState } from "./lab-state.js";
import { requireOneProgram } from "./proxy-abilities.js";
import { parseRegistry } from "../formats/image-reference.js";
import type { Login } from "../../proxy/logins.js";

const loginSchemes = ["basic", ...windowsSchemes] as const;
const usualWaitSeconds = 60;

export type RuleOptions = Pick<ProxyRule, "refusal" | "method" | "path">;
type RuleArguments = [...patterns: string[]] | [...patterns: string[], options: RuleOptions];

type WithoutId<T> = T extends unknown ? Omit<T, "id"> : never;
export type FaultOptions = WithoutId<Fault>;

export interface InjectedFault {
  /** How often it has fired so far. */
  hits(): Promise<number>;
  /** Later requests no longer meet it. It must still have fired. */
  remove(): void;
}

/** A forward proxy of the lab. It allows every lab host until it is given rules. Changes hold from the next request. */
export class LabProxy {
  private readonly entry: ProxyEntry;

  constructor(
    private readonly state: LabState,
    name: string,
  ) {
    const config: ProxyConfig = { rules: [], otherwise: "allow", trust: [state.shared.authority.cert] };
    this.entry = { name, address: state.shared.pools.proxies.take(), port: 3128, config, unreachable: [] };
    state.network.proxies.push(this.entry);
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
    return proxyUrlOf(this.entry);
  }

  /** With the login percent-encoded, as a URL needs it. A unit file needs each % doubled on top of that. */
  urlWith(login: Login): string {
    requireKnownOptions("A login", login, ["user", "password"]);
    return withLogin(this.url, login);
  }

  /** Puts the proxy at another name and port, such as those in a customer's files. Call it before `useTls()`. */
  moveTo(hostAndPort: string): void {
    if (this.entry.config.tls) throw new UsageError("Call moveTo() before useTls(), whose certificate holds the name.");
    const { host, port } = parseRegistry(hostAndPort, this.port);
    if (isIPv6(host))
      throw new UsageError("The lab's proxy has no IPv6 address. Give moveTo() a name or an IPv4 address.");
    this.update({ name: host, port });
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
    if (refusal !== "403") this.state.needOwnProxy(`a refusal by ${refusal}`);
    this.change({ refusal });
  }

  /**
   * From now on it wants a login: this one, or one that was given before. It offers the scheme of each, `basic` unless given.
   * With `ntlm` or `negotiate` it is a real Squid, which takes any login that comes by those schemes.
   */
  requireLogin(login: Login, options: { scheme?: (typeof loginSchemes)[number] } = {}): void {
    requireKnownOptions("lab.proxy.requireLogin()", options, ["scheme"]);
    const scheme = requireOneOf("scheme", options.scheme ?? "basic", loginSchemes);
    admitLogin(login, this.state.redactor);
    if (scheme === "basic") return this.change({ logins: [...(this.entry.config.logins ?? []), login] });
    this.update({ windowsSchemes: [...(this.entry.windowsSchemes ?? []), scheme] });
  }

  /** It is a real microsocks from now on, at the same host and port, and `url` says `socks5://`. */
  useSocks(): void {
    if (this.entry !== this.state.network.proxies[0]) {
      throw new UsageError("A parent proxy cannot speak SOCKS. Call useSocks() on lab.proxy.");
    }
    this.update({ socks: true });
  }

  /** Responds with 502 for these names or addresses, as a proxy does for a registry that it has no route to. */
  cannotReach(...hosts: string[]): void {
    this.entry.unreachable.push(...hosts.map((host) => parseRegistry(host).host));
    this.state.services.networkChanged();
  }

  /** The proxy itself speaks TLS from now on, and `url` says so. Nodes trust its certificate. */
  async useTls(): Promise<void> {
    this.state.needOwnProxy("a proxy that speaks TLS");
    this.change({ tls: await certificateFor(this.state.shared.authority, this.host) });
  }

  /** Decrypts TLS under a CA of its own, which no node trusts yet. Gives that CA, in PEM. */
  async intercept(options: { except?: string[] } = {}): Promise<string> {
    requireKnownOptions("lab.proxy.intercept()", options, ["except"]);
    const { except = [] } = options;
    this.state.needOwnProxy("TLS interception");
    const authority = this.entry.config.intercept?.authority ?? (await newAuthority("Corporate inspection CA"));
    this.change({ intercept: { authority, except } });
    return authority.cert;
  }

  /** Sends every request on to a new proxy, and gives that one. */
  addParent(options: { login?: Login } = {}): LabProxy {
    requireKnownOptions("lab.proxy.addParent()", options, ["login"]);
    const { login } = options;
    this.state.needOwnProxy("a parent proxy");
    requireOneProgram({ ...this.entry, parent: { address: "" } });
    const parent = new LabProxy(this.state, `parent${this.state.network.proxies.length}.corp.test`);
    if (login) admitLogin(login, this.state.redactor);
    this.update({ parent: { address: parent.address, login } });
    return parent;
  }

  /** A scenario in which the fault never fires fails. */
  fault(options: FaultOptions): InjectedFault {
    this.state.needOwnProxy("a fault");
    const fault = { ...options, id: `fault${this.state.faults.length + 1}` } as Fault;
    const others = (): Fault[] => (this.entry.config.faults ?? []).filter((other) => other !== fault);
    this.change({ faults: [...others(), fault] });
    this.state.faults.push(fault);
    return {
      hits: async () => (await this.state.services.faultHits())[fault.id] ?? 0,
      remove: () => this.change({ faults: others() }),
    };
  }

  /**
   * Resets the open connections and refuses new ones, until `up()`. The next step waits for that, as does the promise.
   * A refused connection is recorded with the route `proxy`. If this is a parent proxy, its child responds with 502.
   */
  down(): Promise<void> {
    this.update({ down: true, outages: (this.entry.outages ?? 0) + 1 });
    return this.state.services.networkInForce();
  }

  /** It takes connections again, with the settings that it had. */
  up(): Promise<void> {
    this.update({ down: false });
    return this.state.services.networkInForce();
  }

  /**
   * Resolves once the proxy has relayed this many more bytes to its clients, which times a change in the middle of a
   * download. The default deadline is 60 seconds. The count can run ahead of what the node has received, by as much as
   * the network's buffers hold.
   */
  async waitForBytes(bytes: number, options: DeadlineOptions = {}): Promise<void> {
    requireKnownOptions("lab.proxy.waitForBytes()", options, ["deadline"]);
    checkWholeNumber("bytes", bytes, 1);
    const seconds = deadlineSeconds(options, usualWaitSeconds);
    const { id, services } = this.state;
    const total = (): Promise<number> => services.askGateway((gateway) => gateway.bytesRelayed(id, this.address));
    const before = await total();
    let relayed = 0;
    if (await pollUntil(seconds, async () => (relayed = (await total()) - before) >= bytes)) return;
    throw new Error(
      `The proxy relayed ${relayed} of ${bytes} bytes in ${seconds} s. Start the download first, and await it only after this call.`,
    );
  }

  private withRules(action: ProxyRule["action"], args: (string | RuleOptions)[]): ProxyRule[] {
    if (args.some(Array.isArray)) throw new UsageError(`Give ${action}() each pattern as an argument of its own.`);
    const options: RuleOptions = args.find((argument) => typeof argument === "object") ?? {};
    requireKnownOptions(`lab.proxy.${action}()`, options, ["refusal", "method", "path"]);
    if (options.method || options.path) this.state.needOwnProxy("a rule on the method or path");
    if (options.refusal && options.refusal !== "403") this.state.needOwnProxy(`a refusal by ${options.refusal}`);
    const patterns = args.filter((argument) => typeof argument === "string");
    return [...this.entry.config.rules, ...patterns.map((pattern) => ({ action, pattern, ...options }))];
  }

  private change(changes: Partial<ProxyConfig>): void {
    const config = { ...this.entry.config, ...changes };
    // Rules are only ever added or cleared, and the earlier ones have been checked.
    checkConfig({ ...config, rules: config.rules.slice(this.entry.config.rules.length) });
    this.update({ config });
  }

  private update(changes: Partial<ProxyEntry>): void {
    requireOneProgram({ ...this.entry, ...changes });
    Object.assign(this.entry, changes);
    this.state.services.networkChanged();
  }
}
