import type { IncomingMessage, ServerResponse } from "node:http";
import { Socket } from "node:net";
import { type Endpoint, parseHost } from "./address.js";
import type { Connections } from "./connections.js";
import { Exchange } from "./exchange.js";
import { forward } from "./forward.js";
import type { Limits } from "./limits.js";
import type { RecordLog, RequestFacts } from "./records.js";
import { type Refusal, refuseRequest, refuseSocket } from "./refusal.js";
import type { RuleSet } from "./rules.js";
import { parseConnectTarget, parseHttpTarget } from "./target.js";
import { tunnel } from "./tunnel.js";
import { openUpstream, type Resolver } from "./upstream.js";

export interface ProxyState {
  rules: RuleSet;
  readonly log: RecordLog;
  readonly connections: Connections;
  readonly limits: Limits;
  readonly resolve: Resolver;
  readonly localAddress?: string;
}

type ParseError = NodeJS.ErrnoException & { rawPacket?: Buffer };

const MAX_RECORDED_PATH = 1024;
const TLS_HANDSHAKE = 0x16;

/** Takes each request through the same steps: read its target, record it, then refuse or relay. */
export class Dispatcher {
  readonly #state: ProxyState;

  constructor(state: ProxyState) {
    this.#state = state;
  }

  async connect(request: IncomingMessage, head: Buffer): Promise<void> {
    const client = request.socket;
    const { connections } = this.#state;
    if (connections.isBusy(client)) return connections.cut(client, "client: CONNECT before the last answer");
    const target = parseConnectTarget(request.url ?? "");
    if (!target) {
      const reason = "CONNECT needs a host:port";
      return refuseSocket(client, this.#malformed(client, "CONNECT", reason), { status: 400, reason });
    }
    const exchange = this.#begin(request, target);
    const upstream = await this.#dial(exchange);
    if (upstream instanceof Socket) tunnel(client, upstream, head, exchange);
    else if (upstream) refuseSocket(client, exchange, upstream);
  }

  async request(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = parseHttpTarget(request.url ?? "");
    if (!target) {
      const reason = "a proxy needs an absolute http:// URL, or CONNECT";
      const exchange = this.#malformed(request.socket, request.method ?? "", reason);
      return refuseRequest(response, exchange, { status: 400, reason });
    }
    const exchange = this.#begin(request, target, target.path.split("?")[0]?.slice(0, MAX_RECORDED_PATH));
    response.once("finish", () => exchange.end());
    const upstream = await this.#dial(exchange);
    if (upstream instanceof Socket) {
      forward({ request, response, target, upstream, exchange, headerBytes: this.#state.limits.headerBytes });
    } else if (upstream) refuseRequest(response, exchange, upstream);
  }

  /** Handles what the HTTP parser gave up on. */
  unreadable(client: Socket, error: ParseError): void {
    if (client.writableEnded) return; // The parser complains again of each further packet.
    const { connections } = this.#state;
    const refusal = refusalFor(error);
    if (!refusal || client.bytesRead === 0 || connections.isBusy(client)) {
      return connections.cut(client, `client: ${error.message}`);
    }
    refuseSocket(client, this.#malformed(client, "", refusal.reason), refusal);
  }

  #dial(exchange: Exchange): Promise<Socket | Refusal | undefined> {
    const { rules, resolve, localAddress, limits, connections } = this.#state;
    const track = (socket: Socket): void => {
      socket.once("timeout", () => exchange.failed(`idle for ${limits.idleMs} ms`));
      connections.track(socket);
    };
    return openUpstream(exchange, { rules, resolve, localAddress, connectMs: limits.connectMs, track });
  }

  #begin({ socket, method = "" }: IncomingMessage, { host, port }: Endpoint, path?: string): Exchange {
    const ruling = this.#state.rules.decide({ host, port });
    return this.#open(socket, { method, host, port, ...(path && { path }), ...ruling });
  }

  #malformed(client: Socket, method: string, reason: string): Exchange {
    return this.#open(client, { method, host: "", port: 0, decision: "malformed", rule: reason });
  }

  #open(socket: Socket, facts: Omit<RequestFacts, "client">): Exchange {
    const address = socket.remoteAddress ?? "";
    const exchange = new Exchange(this.#state.log.open({ client: parseHost(address) ?? address, ...facts }));
    this.#state.connections.attach(socket, exchange);
    return exchange;
  }
}

function refusalFor({ code, rawPacket }: ParseError): Refusal | undefined {
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") return { status: 408, reason: "the request's head came too slowly" };
  if (code === "HPE_HEADER_OVERFLOW") return { status: 431, reason: "the request's head is too large" };
  if (!code?.startsWith("HPE_")) return undefined;
  const isTls = rawPacket?.[0] === TLS_HANDSHAKE;
  return { status: 400, reason: isTls ? "a TLS handshake, but this proxy speaks plain HTTP" : "not an HTTP request" };
}
