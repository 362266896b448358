import type { Socket } from "node:net";
import type { Endpoint } from "./address.js";
import type { Settings } from "./config.js";
import type { Exchange } from "./exchange.js";
import { Injector } from "./faults/injector.js";
import type { Parent } from "./parent-url.js";
import { tunnelThrough } from "./parent.js";
import { matches } from "./pattern.js";
import { type Refusal, refusalBy } from "./refusal-modes.js";
import type { Subject } from "./rules.js";
import type { ProxyState } from "./state.js";
import { connectTls, describeTlsError, isEncrypted } from "./tls.js";
import { resolvedAddress, openUpstream, Unreachable } from "./upstream.js";

const CLIENT_GONE = new Unreachable("the client has gone");

/** Notes whether a CONNECT will be decrypted. An exemption by network can change that once the address is known. */
export function withInterception({ intercept }: Settings, subject: Subject): Subject {
  if (subject.request || !intercept) return subject;
  return { ...subject, intercepted: !intercept.except.some((pattern) => matches(pattern, subject)) };
}

/** One request's way out: the rules, the faults, then a connection to the very address that the rules judged. */
export class OutboundRequest {
  readonly settings: Settings;
  #faults?: Injector;
  #waitedMs = 0;

  constructor(
    private readonly state: ProxyState,
    private readonly client: Socket,
    readonly exchange: Exchange,
    private subject: Subject,
  ) {
    this.settings = state.settings;
  }

  /** An intercepted CONNECT has none: they act on its requests instead. */
  get faults(): Injector {
    const faults = this.subject.intercepted ? [] : this.settings.faults;
    return (this.#faults ??= new Injector(faults, this.subject, this.state.hits, this.exchange, this.client));
  }

  /** Whether this is a tunnel between two bare TCP sockets, whose bytes nothing needs to see. */
  get isPlainTunnel(): boolean {
    return !this.subject.request && !this.settings.parent && !isEncrypted(this.client) && !this.faults.touchesAnswer;
  }

  /** Gives the refusal to send, if there is one. */
  async admit(): Promise<Refusal | undefined> {
    const { rules, parent } = this.settings;
    const { exchange } = this;
    const { host, port } = this.subject;
    if (exchange.record.decision === "unauthenticated") return refusalBy("407", exchange.record.rule);
    const undecided = rules.dependsOnAddress(this.subject);
    if (!undecided) exchange.decided();
    const needsAddress = undecided || (exchange.record.decision === "allowed" && !parent);
    const failure = needsAddress ? await this.#resolve() : undefined;
    const ruling = rules.decide(this.subject);
    Object.assign(exchange.record, ruling);
    exchange.decided();
    if (ruling.decision === "denied") return refusalBy(ruling.refusal, `the proxy denied ${host} port ${port}`);
    // A parent may know a name that we do not.
    if (failure && !parent) return this.#unreachable(failure);
    return this.faults.onRequest();
  }

  /** Gives a socket that leads to the origin, or, for plain HTTP, to the parent if there is one. */
  async connect(): Promise<Socket | Refusal> {
    const { parent, trust } = this.settings;
    const { request, host, port, address = "" } = this.subject;
    const decrypted = request && this.exchange.record.intercepted;
    const hop = parent ?? this.subject;
    let tcp: Socket | undefined;
    try {
      const hopAddress = parent ? await this.#addressOfParent(parent) : address;
      let socket = await this.#inTime(
        hop,
        openUpstream(hopAddress, hop.port, {
          localAddress: this.state.localAddress,
          plainTunnel: this.isPlainTunnel,
          track: (made) => this.#track((tcp = made)),
        }),
      );
      if (parent) socket = await this.#enterParent(parent, socket, !request || decrypted === true);
      return decrypted ? await this.#inTime({ host, port }, connectTls(socket, host, trust)) : socket;
    } catch (error) {
      tcp?.destroy();
      return this.#unreachable(error, parent && !tcp?.bytesRead ? "the parent proxy: " : "");
    }
  }

  async #enterParent(parent: Parent, tcp: Socket, needsTunnel: boolean): Promise<Socket> {
    if (
      tcp.remotePort === this.client.localPort &&
      tcp.remoteAddress === this.client.localAddress?.replace(/^::ffff:/, "")
    ) {
      throw new Unreachable("it is this proxy itself, so requests would loop forever", 508);
    }
    const socket = parent.secure ? await this.#inTime(parent, connectTls(tcp, parent.host, this.settings.trust)) : tcp;
    const { headerBytes } = this.state.limits;
    if (needsTunnel) await this.#inTime(this.subject, tunnelThrough(parent, socket, this.subject, headerBytes));
    return socket;
  }

  #addressOfParent(parent: Parent): Promise<string> {
    return this.#inTime(parent, resolvedAddress(parent.host, this.state.resolve));
  }

  /** Gives the error, if there is no address. */
  async #resolve(): Promise<unknown> {
    try {
      const address = await this.#inTime(this.subject, resolvedAddress(this.subject.host, this.state.resolve));
      this.subject = withInterception(this.settings, { ...this.subject, address });
      if (this.subject.intercepted === false) delete this.exchange.record.intercepted;
      return undefined;
    } catch (error) {
      if (this.settings.parent) this.#waitedMs = 0;
      return error;
    }
  }

  /** Look-ups, dials and handshakes share one allowance, which a fault's delay does not use up. */
  #inTime<T>({ host, port }: Endpoint, work: Promise<T>): Promise<T> {
    const { connectMs } = this.state.limits;
    const began = performance.now();
    let deadline: NodeJS.Timeout;
    return new Promise<T>((resolve, reject) => {
      const late = (): void => reject(new Unreachable(`no connection to ${host} port ${port} in ${connectMs} ms`, 504));
      deadline = setTimeout(late, Math.max(1, connectMs - this.#waitedMs));
      work.then(resolve, reject);
      this.exchange.onEnd(() => reject(CLIENT_GONE));
    }).finally(() => {
      clearTimeout(deadline);
      this.#waitedMs += performance.now() - began;
    });
  }

  #track(socket: Socket): void {
    socket.once("timeout", () => this.exchange.failed(`idle for ${this.state.limits.idleMs} ms`));
    this.state.connections.track(socket);
  }

  #unreachable(error: unknown, prefix = ""): Refusal {
    const known = error instanceof Unreachable ? error : new Unreachable(describeTlsError(error));
    const reason = prefix + known.message;
    this.exchange.failed(reason);
    return { status: known.status, reason, headers: known.headers };
  }
}
