import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer, type ServerOptions } from "node:https";
import type { Server, Socket } from "node:net";
import { Server as TlsServer } from "node:tls";
import type { KeyPair } from "../../../proxy/certificate-authority.js";
import { certificateFor } from "../../../proxy/certificates.js";
import { logServerKeys } from "../../../proxy/key-log.js";
import { withLongChain } from "../long-chain.js";
import type { Listener, Site } from "../protocol.js";
import { LabRecordLog } from "../record-log.js";
import { removeRepositories } from "./distribution.js";
import { frontEnd, type Served } from "./front-end.js";
import { Inspector } from "./inspector.js";
import { listenOnIpv6 } from "./ipv6.js";
import { releaseBlobs } from "./push.js";
import { Spool } from "./spool.js";

interface OpenSite {
  served: Served;
  /** The first speaks HTTP, and the second only takes IPv6 connections for it. */
  servers: Server[];
  sockets: Set<Socket>;
}

const twoYearsMs = 2 * 365 * 86_400_000;
const issuedAt = { expired: Date.now() - twoYearsMs, "not-yet-valid": Date.now() + twoYearsMs };

function sameTls(a: Listener | undefined, b: Listener): boolean {
  return a?.authority?.cert === b.authority?.cert && a?.flaw === b.flaw && a?.clientCa === b.clientCa;
}

function certificateOf({ name, flaw }: Listener, authority: KeyPair): Promise<KeyPair> {
  if (flaw === "wrong-name") return certificateFor(authority, "another-name.invalid");
  return certificateFor(authority, name, flaw && issuedAt[flaw]);
}

async function tlsOptionsOf(site: Listener, authority: KeyPair): Promise<ServerOptions> {
  const clients = site.clientCa ? { requestCert: true, rejectUnauthorized: true, ca: site.clientCa } : {};
  return { ...(await certificateOf(site, authority)), ...clients };
}

function shut({ servers, sockets }: OpenSite): void {
  for (const server of servers) server.close();
  // A reset leaves no socket behind that would keep sending to the address's next owner.
  for (const socket of sockets) socket.resetAndDestroy();
}

/** One lab's share of the internet: its sites, their repositories and their records. */
export class RegistryLab {
  readonly log = new LabRecordLog();
  readonly inspector = new Inspector(this.log, (authority) => this.signer(authority));
  /** Present if its packets are being captured. */
  tlsKeys?: string[];
  private readonly listening = new Map<string, OpenSite>();
  private readonly spool: Spool;
  private readonly closing = new AbortController();
  private underWay: Promise<unknown> = Promise.resolve();
  private changing: Promise<unknown> = Promise.resolve();
  private signer = (authority: KeyPair): KeyPair => authority;

  constructor(private readonly id: string) {
    this.spool = new Spool(id);
  }

  listensOn(address: string): boolean {
    return [...this.listening.keys()].some((key) => key.startsWith(`${address}:`));
  }

  /** The lab's end signals such work to stop, and waits for it, so that it leaves nothing behind. */
  withSpool<T>(work: (spool: Spool, closing: AbortSignal) => Promise<T>): Promise<T> {
    const done = work(this.spool, this.closing.signal);
    this.underWay = Promise.allSettled([this.underWay, done]).then(() => undefined);
    return done;
  }

  /** Changes what an address and port serves. Where a registry and a web site meet, the registry's TLS holds. */
  change(place: Listener, changes: Served): Promise<void> {
    return this.inTurn(() => this.listen(place, changes));
  }

  /** Connections that are open stay so. */
  lengthenChains(): Promise<void> {
    return this.inTurn(async () => {
      this.signer = withLongChain;
      for (const { served, servers } of this.listening.values()) {
        const [server] = servers;
        const owner = served.registry ?? served.web;
        if (!owner?.authority || !(server instanceof TlsServer)) continue;
        server.setSecureContext(await tlsOptionsOf(owner, this.signer(owner.authority)));
      }
    });
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const changed = this.changing.then(change);
    this.changing = changed.catch(() => undefined);
    return changed;
  }

  private async listen(place: Listener, changes: Served): Promise<void> {
    const key = `${place.address}:${place.port}`;
    const previous = this.listening.get(key);
    const served = { ...previous?.served, ...changes };
    const owner = served.registry ?? served.web;
    if (!owner) {
      if (previous) shut(previous);
      return void this.listening.delete(key);
    }
    const replacesRegistry = changes.registry && previous?.served.registry;
    // A download under way outlives a change to its neighbour.
    if (previous && !replacesRegistry && sameTls(previous.served.registry ?? previous.served.web, owner)) {
      return void Object.assign(previous.served, changes);
    }

    const sites = (): Site[] => [...this.listening.values()].flatMap((open) => open.served.registry ?? []);
    const listener = frontEnd(place, served, { labId: this.id, log: this.log, sites });
    const server = owner.authority
      ? this.inspector.standBefore(
          createHttpsServer(await tlsOptionsOf(owner, this.signer(owner.authority)), listener),
          owner,
        )
      : createHttpServer(listener);
    if (server instanceof TlsServer) logServerKeys(server);
    // An upstream that stalls an upload must not turn into a 408 of ours.
    server.requestTimeout = 0;
    // Node would close an idle connection after 5 s, just as a busy client might reuse it.
    server.keepAliveTimeout = 0;
    const sockets = new Set<Socket>();
    server.on("connection", (socket: Socket) => {
      sockets.add(socket);
      socket.on("close", () => sockets.delete(socket));
    });

    if (previous) shut(previous);
    const servers = [server.listen(place.port, place.address), listenOnIpv6(server, place)];
    this.listening.set(key, { served, servers, sockets });
    await Promise.all(servers.map((one) => once(one, "listening")));
  }

  async close(): Promise<void> {
    await this.changing;
    this.listening.forEach(shut);
    this.closing.abort();
    await this.underWay;
    releaseBlobs(this.id);
    removeRepositories(this.id);
    await this.spool.remove();
  }
}
