import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { Exchange } from "./exchange.js";
import type { ProxyAnswer, Refusal } from "./refusal-modes.js";
import { tcpSocketOf } from "./tls.js";

const LINGER_MS = 2000;

export const CHALLENGE = { "Proxy-Authenticate": 'Basic realm="pullrig", charset="UTF-8"' };

/** Refuses on a connection that has left the HTTP server's hands. */
export function refuseSocket(client: Socket, exchange: Exchange, refusal: Refusal): void {
  if (exchange.ended) return;
  if (refusal.mode) exchange.record.refusal = refusal.mode;
  // Closing with bytes unread sends a reset, which can cost the client our answer.
  client.resume();
  if (!("status" in refusal)) return withhold(client, exchange, refusal.mode);
  const { phrase, headers, body } = render(refusal);
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  exchange.answered(refusal.status);
  client.write(`HTTP/1.1 ${refusal.status} ${phrase}\r\n${lines.join("")}\r\n${body}`);
  close(client, exchange);
}

export function refuseRequest(response: ServerResponse, exchange: Exchange, refusal: Refusal): void {
  if (exchange.ended) return;
  if (refusal.mode) exchange.record.refusal = refusal.mode;
  if ("status" in refusal) {
    const { phrase, headers, body } = render(refusal);
    exchange.answered(refusal.status);
    response.writeHead(refusal.status, phrase, headers).end(body);
    return;
  }
  response.req.resume();
  // A pipelined request has no socket until the answers before it have gone.
  if (response.socket) withhold(response.socket, exchange, refusal.mode);
  else response.once("socket", (client: Socket) => withhold(client, exchange, refusal.mode));
}

function withhold(client: Socket, exchange: Exchange, mode: "reset" | "close" | "silence"): void {
  if (mode === "reset") tcpSocketOf(client).resetAndDestroy();
  else if (mode === "close") close(client, exchange);
  else if (client.readableEnded) client.destroy();
  else client.once("end", () => client.destroy());
}

function close(client: Socket, exchange: Exchange): void {
  exchange.end();
  client.end();
  const linger = setTimeout(() => client.destroy(), LINGER_MS).unref();
  client.once("close", () => clearTimeout(linger));
}

function render(answer: ProxyAnswer): { phrase: string; headers: Record<string, string>; body: string } {
  const { status, reason, phrase = STATUS_CODES[status] ?? "" } = answer;
  const [type, body] =
    status === 403 || status === 200 ? ["text/html", blockPage(reason)] : ["text/plain", `${phrase}: ${reason}\n`];
  const headers = {
    Date: new Date().toUTCString(),
    "Content-Type": `${type}; charset=utf-8`,
    "Content-Length": String(Buffer.byteLength(body)),
    ...(status === 407 && CHALLENGE),
    ...answer.headers,
    Connection: "close",
  };
  return { phrase, headers, body };
}

function blockPage(reason: string): string {
  const text = reason.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<!DOCTYPE html>\n<html lang="en"><title>Access denied</title><h1>Access denied</h1><p>Forbidden: ${text}.</p></html>\n`;
}
