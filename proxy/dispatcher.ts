import type { IncomingMessage, ServerResponse } from "node:http";
import { Socket } from "node:net";
import { type Endpoint, parseHost } from "./address.js";
import type { KeyPair } from "./certificate-authority.js";
import { Exchange } from "./exchange.js";
import { forward } from "./forward.js";
import { intercept } from "./interception.js";
import { OutboundRequest, withInterception } from "./outbound-request.js";
import type { RequestFacts } from "./records.js";
import type { ProxyAnswer } from "./refusal-modes.js";
import { refuseRequest, refuseSocket } from "./refusal.js";
import { canonicalPath } from "./request-filter.js";
import type { ProxyState } from "./state.js";
import { streamTunnel } from "./stream-tunnel.js";
import { parseConnectTarget, parseDecryptedTarget, parseHttpTarget } from "./request-target.js";
import { acceptTls, describeTlsError, tcpSocketOf } from "./tls.js";
import { tunnel } from "./tunnel.js";

type ParseError = NodeJS.ErrnoException & { rawPacket?: Buffer };

const MAX_RECORDED_PATH = 1024;
const TLS_HANDSHAKE = 0x16;

/** Takes each request through the same steps: read its target, record it, then refuse or relay. */
export class Dispatcher {
  /** For each decrypted socket, the CONNECT that carries it. */
  readonly #decrypted = new WeakMap<Socket, Exchange>();

  /** `readRequests` hands a socket to the HTTP parser. */
  constructor(
    private readonly state: ProxyState,
    private readonly readRequests: (client: Socket) => void,
  ) {}

  async accept(client: Socket): Promise<void> {
    const { connections, settings, limits } = this.state;
    connections.track(client);
    if (!settings.tls) return this.readRequests(client);
    const address = clientAddress(client); // A closed socket no longer knows it.
    try {
      this.#serve(await acceptTls(client, settings.tls, limits.headerMs));
    } catch (error) {
      if (client.bytesRead > 0) this.#recordFailedHandshake(address, `client TLS: ${describeTlsError(error)}`);
      client.destroy();
    }
  }

  async connect(request: IncomingMessage, head: Buffer): Promise<void> {
    const client = request.socket;
    const { connections } = this.state;
    if (connections.isBusy(client)) return connections.cut(client, "client: CONNECT before the last answer");
    const nested = this.#decrypted.has(client);
    const target = parseConnectTarget(request.url ?? "");
    if (!target || nested) {
      const reason = nested ? "CONNECT inside an intercepted tunnel" : "CONNECT needs a host:port";
      return refuseSocket(client, this.#malformed(client, "CONNECT", reason), { status: 400, reason });
    }
    const outbound = this.#begin(request, target);
    const { exchange, settings } = outbound;
    const refusal = await outbound.admit();
    if (exchange.ended) return;
    // A client shows no page that answers a CONNECT, so a 200 page is kept for the requests inside the tunnel.
    if (settings.intercept && exchange.record.intercepted && (!refusal || refusal.mode === "200")) {
      return this.#decrypt(client, head, exchange, settings.intercept.authority);
    }
    if (refusal) return refuseSocket(client, exchange, refusal);
    const upstream = await outbound.connect();
    if (!(upstream instanceof Socket)) refuseSocket(client, exchange, upstream);
    else if (outbound.isPlainTunnel) tunnel(client, upstream, head, exchange);
    else await streamTunnel(client, upstream, head, exchange, outbound.faults);
  }

  async request(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { socket, url = "", method = "", headers } = request;
    const carrier = this.#decrypted.get(socket)?.record;
    const target = carrier ? parseDecryptedTarget(url, headers.host, carrier) : parseHttpTarget(url);
    if (!target) {
      const reason = carrier
        ? "a request in a tunnel needs a path, and the Host that the tunnel was opened to"
        : "a proxy needs an absolute http:// URL, or CONNECT";
      return refuseRequest(response, this.#malformed(socket, method, reason), { status: 400, reason });
    }
    const outbound = this.#begin(request, target, target.path);
    const { exchange, settings } = outbound;
    response.once("finish", () => exchange.end());
    const refusal = await outbound.admit();
    if (exchange.ended) return;
    const upstream = refusal ?? (await outbound.connect());
    if (!(upstream instanceof Socket)) return refuseRequest(response, exchange, upstream);
    const { headerBytes } = this.state.limits;
    const parent = carrier ? undefined : settings.parent;
    forward({ request, response, target, upstream, exchange, headerBytes, parent, faults: outbound.faults });
  }

  /** Handles what the HTTP parser gave up on. */
  unreadable(client: Socket, error: ParseError): void {
    if (client.writableEnded) return; // The parser complains again of each further packet.
    const { connections } = this.state;
    const refusal = refusalFor(error);
    if (!refusal || client.bytesRead === 0 || connections.isBusy(client)) {
      return connections.cut(client, `client: ${error.message}`);
    }
    refuseSocket(client, this.#malformed(client, "", refusal.reason), refusal);
  }

  async #decrypt(client: Socket, head: Buffer, exchange: Exchange, authority: KeyPair): Promise<void> {
    const secure = await intercept({ client, head, exchange, authority, handshakeMs: this.state.limits.headerMs });
    if (!secure) return;
    this.#decrypted.set(secure, exchange);
    this.#serve(secure);
  }

  #serve(secure: Socket): void {
    if (secure.destroyed) return;
    this.state.connections.track(secure);
    this.readRequests(secure);
  }

  #begin({ socket, method = "", headers }: IncomingMessage, { host, port }: Endpoint, path?: string): OutboundRequest {
    const { settings } = this.state;
    const carrier = this.#decrypted.get(socket)?.record;
    const { user, problem } = carrier
      ? { user: carrier.user, problem: undefined }
      : settings.logins.check(headers["proxy-authorization"]);
    const request = path === undefined ? undefined : { method, path: canonicalPath(path) };
    const subject = withInterception(settings, { host, port, request });
    const { decision, rule } = problem
      ? { decision: "unauthenticated" as const, rule: problem }
      : settings.rules.decide(subject);
    const exchange = this.#open(socket, {
      method,
      host,
      port,
      ...(path && { path: path.split("?")[0]?.slice(0, MAX_RECORDED_PATH) }),
      ...(user !== undefined && { user }),
      ...((carrier ?? subject.intercepted) && { intercepted: true }),
      decision,
      rule,
    });
    return new OutboundRequest(this.state, socket, exchange, subject);
  }

  #malformed(client: Socket, method: string, reason: string): Exchange {
    return this.#open(client, { method, host: "", port: 0, decision: "malformed", rule: reason });
  }

  #recordFailedHandshake(client: string, error: string): void {
    const { log, observer } = this.state;
    const rule = "this proxy speaks TLS, and the handshake failed";
    const exchange = new Exchange(
      log.open({ client, method: "", host: "", port: 0, decision: "malformed", rule }),
      observer,
    );
    exchange.failed(error);
    exchange.end();
  }

  #open(socket: Socket, facts: Omit<RequestFacts, "client">): Exchange {
    const { log, observer, connections } = this.state;
    const exchange = new Exchange(log.open({ client: clientAddress(socket), ...facts }), observer);
    connections.attach(socket, exchange);
    return exchange;
  }
}

function clientAddress(client: Socket): string {
  const { remoteAddress = "" } = tcpSocketOf(client);
  return parseHost(remoteAddress) ?? remoteAddress;
}

function refusalFor({ code, rawPacket }: ParseError): ProxyAnswer | undefined {
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") return { status: 408, reason: "the request's head came too slowly" };
  if (code === "HPE_HEADER_OVERFLOW") return { status: 431, reason: "the request's head is too large" };
  if (!code?.startsWith("HPE_")) return undefined;
  const isTls = rawPacket?.[0] === TLS_HANDSHAKE;
  return { status: 400, reason: isTls ? "a TLS handshake, but this proxy speaks plain HTTP" : "not an HTTP request" };
}
