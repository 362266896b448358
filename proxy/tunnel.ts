import type { Socket } from "node:net";
import type { Exchange } from "./exchange.js";

/** Accepts a CONNECT and relays bytes until both sides have finished. `head` came with the request. */
export function tunnel(client: Socket, upstream: Socket, head: Buffer, exchange: Exchange): void {
  client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  exchange.answered(200);
  upstream.write(head);
  exchange.record.bytesUp += head.length;
  upstream.on("error", (error) => exchange.failed(`upstream: ${error.message}`));
  exchange.meter(client, "bytesUp");
  exchange.meter(upstream, "bytesDown");
  relay(client, upstream);
  relay(upstream, client);
}

/** pipe() gives backpressure, and passes a half-close on while the other direction stays open. */
function relay(from: Socket, to: Socket): void {
  from.pipe(to);
  from.once("close", () => to.destroySoon());
}
