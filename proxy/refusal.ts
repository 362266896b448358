import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { Exchange } from "./exchange.js";

/** An answer that the proxy gives in the origin's place. */
export interface Refusal {
  status: number;
  reason: string;
}

const LINGER_MS = 2000;

/** Refuses on a connection that has left the HTTP server's hands, and closes it. */
export function refuseSocket(client: Socket, exchange: Exchange, refusal: Refusal): void {
  const { phrase, headers, body } = render(refusal);
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  exchange.answered(refusal.status);
  exchange.end();
  client.end(`HTTP/1.1 ${refusal.status} ${phrase}\r\n${lines.join("")}\r\n${body}`);
  // Closing with bytes unread sends a reset, which can cost the client our answer.
  client.resume();
  const linger = setTimeout(() => client.destroy(), LINGER_MS).unref();
  client.once("close", () => clearTimeout(linger));
}

export function refuseRequest(response: ServerResponse, exchange: Exchange, refusal: Refusal): void {
  const { phrase, headers, body } = render(refusal);
  exchange.answered(refusal.status);
  response.writeHead(refusal.status, phrase, headers).end(body);
}

function render({ status, reason }: Refusal): { phrase: string; headers: Record<string, string>; body: string } {
  const phrase = STATUS_CODES[status] ?? "";
  const body = `${phrase}: ${reason}\n`;
  const headers = {
    Date: new Date().toUTCString(),
    "Content-Type": "text/plain; charset=utf-8",
    "Content-Length": String(Buffer.byteLength(body)),
    Connection: "close",
  };
  return { phrase, headers, body };
}
