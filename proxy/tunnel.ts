import type { Socket } from "node:net";
import type { Exchange } from "./exchange.js";
import { relay } from "./relay.js";

/** Accepts a CONNECT and relays bytes until both sides have finished. `head` came with the request. */
export function tunnel(client: Socket, upstream: Socket, head: Buffer, exchange: Exchange): void {
  client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  exchange.answered(200);
  upstream.write(head);
  exchange.record.bytesUp += head.length;
  upstream.on("error", (error) => exchange.failed(`upstream: ${error.message}`));
  relay(client, upstream, (bytes) => exchange.count("bytesUp", bytes));
  relay(upstream, client, (bytes) => exchange.count("bytesDown", bytes));
}
