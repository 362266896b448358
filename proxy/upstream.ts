import { lookup } from "node:dns/promises";
import { connect, isIP, Socket } from "node:net";
import type { Exchange } from "./exchange.js";
import type { Refusal } from "./refusal.js";
import { connectForRelay } from "./relay.js";
import type { RuleSet } from "./rules.js";

/** Gives the address to dial for a name or an IP literal, or undefined when there is none. */
export type Resolver = (host: string) => Promise<string | undefined>;

export interface UpstreamOptions {
  rules: RuleSet;
  resolve: Resolver;
  localAddress?: string;
  connectMs: number;
  /** Told of the socket as soon as it exists. */
  track(socket: Socket): void;
}

export async function systemResolver(host: string): Promise<string | undefined> {
  const found = await lookup(host, { all: true });
  // Only one address is dialled, and many networks have no route for IPv6.
  return (found.find(({ family }) => family === 4) ?? found[0])?.address;
}

/**
 * Applies the rules, then dials the very address that they judged. Gives the connected socket,
 * the refusal to send instead, or undefined when the client has gone meanwhile.
 */
export function openUpstream(exchange: Exchange, options: UpstreamOptions): Promise<Socket | Refusal | undefined> {
  const { record } = exchange;
  const { host, port } = record;
  const { rules } = options;
  const denial = (): Refusal => ({ status: 403, reason: `the proxy denied ${host} port ${port}` });
  if (record.decision === "denied" && !rules.dependsOnAddress(record)) return Promise.resolve(denial());

  return new Promise((done) => {
    let socket: Socket | undefined;
    let settled = false;
    const settle = (result: Socket | Refusal | undefined): void => {
      if (settled) return;
      settled = true;
      clearTimeout(deadline);
      if (!(result instanceof Socket)) socket?.destroy();
      done(result);
    };
    const fail = (status: number, reason: string): void => {
      if (settled) return;
      if (record.decision === "denied") return settle(denial());
      exchange.failed(reason);
      settle({ status, reason });
    };
    const dial = (address: string | undefined): void => {
      if (settled) return;
      Object.assign(record, rules.decide({ host, port, address }));
      if (record.decision === "denied") return settle(denial());
      // Given anything but an address, connect() would ask the system resolver.
      if (address === undefined || !isIP(address)) return fail(502, `cannot resolve ${host}`);
      const open = record.method === "CONNECT" ? connectForRelay : connect;
      socket = open({ host: address, port, localAddress: options.localAddress, allowHalfOpen: true, noDelay: true });
      options.track(socket);
      socket.on("error", (error) => fail(502, error.message)).once("connect", () => settle(socket));
    };
    const deadline = setTimeout(
      () => fail(504, `no connection to ${host} port ${port} in ${options.connectMs} ms`),
      options.connectMs,
    );
    exchange.onEnd(() => settle(undefined));
    Promise.resolve(host)
      .then(options.resolve)
      .then(dial)
      .catch((error: unknown) =>
        fail(502, `cannot reach ${host}: ${error instanceof Error ? error.message : String(error)}`),
      );
  });
}
