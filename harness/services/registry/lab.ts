import { once } from "node:events";
import { createServer as createHttpServer, type Server } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import type { Socket } from "node:net";
import { certificateFor } from "../../../proxy/certificates.js";
import type { Site } from "../protocol.js";
import { RecordLog } from "../record-log.js";
import { removeRepositories } from "./distribution.js";
import { frontEnd } from "./front-end.js";
import { releaseBlobs } from "./push.js";
import { Spool } from "./spool.js";

interface OpenSite {
  site: Site;
  server: Server;
  sockets: Set<Socket>;
}

function shut({ server, sockets }: OpenSite): void {
  server.close();
  // A reset leaves no socket behind that would keep sending to the address's next owner.
  for (const socket of sockets) socket.resetAndDestroy();
}

/** One lab's share of the internet: its sites, their repositories and their records. */
export class RegistryLab {
  readonly log = new RecordLog();
  private readonly listening = new Map<string, OpenSite>();
  private readonly spool: Spool;
  private readonly closing = new AbortController();
  private underWay: Promise<unknown> = Promise.resolve();

  constructor(private readonly id: string) {
    this.spool = new Spool(id);
  }

  /** The lab's end signals such work to stop, and waits for it, so that it leaves nothing behind. */
  withSpool<T>(work: (spool: Spool, closing: AbortSignal) => Promise<T>): Promise<T> {
    const done = work(this.spool, this.closing.signal);
    this.underWay = Promise.allSettled([this.underWay, done]).then(() => undefined);
    return done;
  }

  /** Takes the place of a site on the same address and port. */
  async open(site: Site): Promise<void> {
    const sites = (): Site[] => [...this.listening.values()].map((open) => open.site);
    const listener = frontEnd(site, { labId: this.id, log: this.log, sites });
    const server = site.authority
      ? createHttpsServer(await certificateFor(site.authority, site.name), listener)
      : createHttpServer(listener);
    // Node would close an idle connection after 5 s, just as a busy client might reuse it.
    server.keepAliveTimeout = 0;
    const sockets = new Set<Socket>();
    server.on("connection", (socket: Socket) => {
      sockets.add(socket);
      socket.on("close", () => sockets.delete(socket));
    });

    const key = `${site.address}:${site.port}`;
    const previous = this.listening.get(key);
    if (previous) shut(previous);
    this.listening.set(key, { site, server, sockets });
    await once(server.listen(site.port, site.address), "listening");
  }

  async close(): Promise<void> {
    this.listening.forEach(shut);
    this.closing.abort();
    await this.underWay;
    releaseBlobs(this.id);
    await Promise.all([removeRepositories(this.id), this.spool.remove()]);
  }
}
