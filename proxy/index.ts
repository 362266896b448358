/// <reference types="node" preserve="true" />
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { Connections } from "./connections.js";
import { type ProxyConfig, settingsFrom } from "./config.js";
import { Dispatcher } from "./dispatcher.js";
import { DEFAULT_LIMITS, type Limits } from "./limits.js";
import { type Observer, type ProxyRecord, RecordLog } from "./records.js";
import type { ProxyState } from "./state.js";
import { type Resolver, systemResolver } from "./upstream.js";

export type { Fault, ProxyConfig, RefusalMode } from "./config.js";
export type { Limits } from "./limits.js";
export type { ProxyRecord } from "./records.js";
export type { ProxyRule } from "./rules.js";

export interface ProxyOptions {
  host: string;
  /** 0 takes a free port. */
  port: number;
  config: ProxyConfig;
  /** Replaces the system resolver, for IP literals too. */
  resolve?: Resolver;
  /** The source address of upstream connections. */
  localAddress?: string;
  limits?: Partial<Limits>;
  observer?: Observer;
}

export interface RunningProxy {
  port: number;
  /** Applies to later requests. A bad configuration throws, and the old one stays. */
  configure(config: ProxyConfig): void;
  /** A snapshot, oldest first, that includes the requests still open. */
  records(): ProxyRecord[];
  /** How often each fault has fired, by id: those configured now, and any that fired earlier. */
  faultHits(): Record<string, number>;
  /** Ends every open connection with a TCP reset, and goes on listening. */
  resetConnections(): void;
  /** Stops listening and ends every socket. */
  close(): Promise<void>;
}

/**
 * Starts a forward proxy. Besides the refusals in its config, it gives these responses:
 *
 * - 400 if the request is not HTTP, is a CONNECT without a port, or lacks an absolute http:// URL.
 * - 407 if the credentials are missing or wrong. This is checked before any rule.
 * - 408 or 431 if the request's headers are past `headerMs` or `headerBytes`.
 * - 502 if the host does not resolve, refuses the connection or sends broken HTTP.
 * - 504 if the DNS lookup and the connection take longer than `connectMs`.
 * - 508 if the parent proxy is this proxy itself. A parent's refusal is passed on with its status.
 *
 * Plain HTTP requests gain a Via header and lose their hop-by-hop headers. Protocol upgrades, trailers and interim
 * responses other than 100 Continue are not relayed. Intercepted traffic is HTTP/1.1, and its Host header must match the
 * tunnel's host. Each such request opens a new upstream connection, so an unreachable or untrusted server gives a 502
 * inside the tunnel. The proxy supports TCP half-close, so it cannot tell when a client has left, and a request to a
 * silent server stays open for `idleMs`.
 */
export async function startProxy(options: ProxyOptions): Promise<RunningProxy> {
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const state: ProxyState = {
    settings: settingsFrom(options.config),
    hits: new Map(),
    observer: options.observer,
    log: new RecordLog(limits.records),
    connections: new Connections(limits.idleMs),
    limits,
    resolve: options.resolve ?? systemResolver,
    localAddress: options.localAddress,
  };
  const server = createProxyServer(state);
  await once(server.listen(options.port, options.host), "listening");
  // Only accept() can fail now, as when descriptors run out; those already connected carry on.
  server.on("error", (error) => process.emitWarning(error));
  return {
    port: (server.address() as AddressInfo).port,
    configure(config): void {
      state.settings = settingsFrom(config);
    },
    records: () => state.log.snapshot(),
    faultHits: () =>
      Object.fromEntries([...state.settings.faults.map(({ fault }) => [fault.id, 0] as const), ...state.hits]),
    resetConnections: () => state.connections.resetAll("the proxy reset its connections"),
    async close(): Promise<void> {
      await Promise.all([
        state.connections.cutAll("the proxy was closed"),
        new Promise((closed) => server.close(closed)),
      ]);
    },
  };
}

function createProxyServer(state: ProxyState): Server {
  const { limits, connections } = state;
  const server = createServer({
    maxHeaderSize: limits.headerBytes,
    headersTimeout: limits.headerMs,
    connectionsCheckingInterval: Math.ceil(limits.headerMs / 4),
    requestTimeout: 0, // An upload may take as long as it keeps moving.
    keepAliveTimeout: 0, // The idle limit covers this.
    requireHostHeader: false, // The URL names the host, and Node's own 400 would leave no record.
  });
  // Otherwise Node drops the answer to a client that has finished sending.
  Object.assign(server, { httpAllowHalfOpen: true });

  // The parser is given a socket only once any TLS is off it. The server still listens, since that starts its timers.
  const parsers = server.listeners("connection") as ((socket: Socket) => void)[];
  server.removeAllListeners("connection");
  const dispatcher = new Dispatcher(state, (client) => parsers.forEach((parse) => parse.call(server, client)));

  const contain = (client: Socket, work: Promise<void>): void => {
    work.catch((error: unknown) => connections.cut(client, String(error)));
  };
  const onRequest = (request: IncomingMessage, response: ServerResponse): void =>
    contain(request.socket, dispatcher.request(request, response));
  return server
    .on("connection", (socket: Socket) => contain(socket, dispatcher.accept(socket)))
    .on("connect", (request: IncomingMessage, _socket, head: Buffer) =>
      contain(request.socket, dispatcher.connect(request, head)),
    )
    .on("request", onRequest)
    .on("checkContinue", onRequest) // Expectations are for the origin to meet.
    .on("checkExpectation", onRequest)
    .on("clientError", (error, socket) => dispatcher.unreadable(socket as Socket, error));
}
