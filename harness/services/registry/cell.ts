import { once } from "node:events";
import { createServer, type Server } from "node:https";
import type { Socket } from "node:net";
import { issueCertificate, type KeyPair } from "../../../proxy/certificate-authority.js";
import type { Site } from "../protocol.js";
import { RecordLog } from "../record-log.js";
import { removeRepositories } from "./distribution.js";
import { frontEnd } from "./front-end.js";

const certificates = new Map<string, Promise<KeyPair>>();

/** One cell's share of the internet: its sites, their repositories and their records. */
export class RegistryCell {
  readonly log = new RecordLog();
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();

  constructor(
    private readonly id: string,
    private readonly authority: KeyPair,
  ) {}

  /** Where a site's repositories lie in the one real registry. */
  prefixOf({ address, port }: Site): string {
    return `${this.id}/${address}-${port}`;
  }

  async open(site: Site): Promise<void> {
    const certificate = certificates.get(site.name) ?? issueCertificate(this.authority, site.name);
    certificates.set(site.name, certificate);
    const server = createServer(await certificate, frontEnd(site, this.prefixOf(site), this.log));
    server.on("connection", (socket: Socket) => {
      this.sockets.add(socket);
      socket.on("close", () => this.sockets.delete(socket));
    });
    this.servers.push(server);
    await once(server.listen(site.port, site.address), "listening");
  }

  async close(): Promise<void> {
    for (const server of this.servers) server.close();
    // A reset leaves no socket behind that would keep sending to the address's next owner.
    for (const socket of this.sockets) socket.resetAndDestroy();
    await removeRepositories(this.id);
  }
}
