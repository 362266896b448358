import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connectForRelay } from "./relay.js";

/** Gives the address to dial for a name or an IP literal, or undefined when there is none. */
export type Resolver = (host: string) => Promise<string | undefined>;

export interface UpstreamOptions {
  localAddress?: string;
  /** Whether relay() will read the socket. */
  plainTunnel: boolean;
  /** Told of the socket as soon as it exists. */
  track(socket: Socket): void;
}

/** Why there is no connection to the origin, with the answer that the client gets for it. */
export class Unreachable extends Error {
  constructor(
    reason: string,
    readonly status = 502,
    readonly headers?: Record<string, string>,
  ) {
    super(reason);
  }
}

export async function systemResolver(host: string): Promise<string | undefined> {
  const found = await lookup(host, { all: true });
  // Only one address is dialled, and many networks have no route for IPv6.
  return (found.find(({ family }) => family === 4) ?? found[0])?.address;
}

export async function resolvedAddress(host: string, resolve: Resolver): Promise<string> {
  let address: string | undefined;
  try {
    address = await resolve(host);
  } catch (error) {
    throw new Unreachable(`cannot resolve ${host}: ${error instanceof Error ? error.message : String(error)}`);
  }
  // Given anything but an address, connect() would ask the system resolver.
  if (address === undefined || !isIP(address)) throw new Unreachable(`cannot resolve ${host}`);
  return address;
}

export async function openUpstream(address: string, port: number, options: UpstreamOptions): Promise<Socket> {
  const open = options.plainTunnel ? connectForRelay : connect;
  const socket = open({ host: address, port, localAddress: options.localAddress, allowHalfOpen: true, noDelay: true });
  options.track(socket);
  await once(socket, "connect");
  return socket;
}
