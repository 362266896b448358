import type { Server } from "node:https";
import type { Socket } from "node:net";
import type { KeyPair } from "../../../proxy/certificate-authority.js";
import { certificateFor } from "../../../proxy/certificates.js";
import { matches, parsePattern } from "../../../proxy/pattern.js";
import { acceptTls, describeTlsError } from "../../../proxy/tls.js";
import { ipv4Of } from "../families.js";
import type { Inspection, Listener } from "../protocol.js";
import type { LabRecordLog } from "../record-log.js";

const handshakeMs = 60_000;

/**
 * Plays a decrypting firewall's part at the far end of the node's connection, which the node cannot tell apart.
 * In the gateway it would need address translation, whose state would outlive a lab.
 */
export class Inspector {
  private inspection?: Inspection;

  constructor(
    private readonly log: LabRecordLog,
    private readonly signer: (authority: KeyPair) => KeyPair,
  ) {}

  configure(inspection: Inspection): void {
    this.inspection = inspection;
  }

  /** Takes the handshakes that the firewall would, and leaves the others to the server. */
  standBefore(server: Server, site: Listener): Server {
    const ownHandshakes = server.listeners("connection") as ((client: Socket) => void)[];
    return server.removeAllListeners("connection").on("connection", (client: Socket) => {
      const authority = this.authorityFor(ipv4Of(client.remoteAddress ?? ""), site);
      if (authority) void this.decrypt(client, site, authority, server);
      else for (const handshake of ownHandshakes) handshake.call(server, client);
    });
  }

  private authorityFor(
    sender: string,
    { name, address, port, authority, flaw, clientCa }: Listener,
  ): KeyPair | undefined {
    if (!this.inspection) return undefined;
    const { clients, except, trusts } = this.inspection;
    const fromNode = matches(parsePattern(clients), { host: sender, address: sender, port });
    const exempt = except.some((pattern) => matches(parsePattern(pattern), { host: name, address, port }));
    // To sign again for a host with a bad certificate would hide that from the node.
    const sound = authority?.cert === trusts && !flaw;
    // The firewall has no client certificate to show, so decrypting here would let a node in without one.
    return fromNode && sound && !exempt && !clientCa ? this.inspection.authority : undefined;
  }

  private async decrypt(client: Socket, { name, port }: Listener, authority: KeyPair, server: Server): Promise<void> {
    client.on("error", () => client.destroy());
    const record = this.log.add({
      seenBy: "firewall",
      sender: client.remoteAddress ?? "",
      at: Date.now(),
      host: name,
      port,
      request: "TLS",
      answer: "signed by the firewall's CA",
      blocked: true,
    });
    const keyPair = await certificateFor(this.signer(authority), name);
    if (client.destroyed) return;
    try {
      server.emit("secureConnection", await acceptTls(client, keyPair, handshakeMs));
      Object.assign(record, { answer: "decrypted", blocked: false });
    } catch (error) {
      record.answer = `client TLS: ${describeTlsError(error)}`;
      client.destroy();
    }
  }
}
