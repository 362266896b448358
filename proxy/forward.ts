import { type IncomingMessage, request as httpRequest, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Exchange } from "./exchange.js";
import { forwardedHeaders, framingHeaders } from "./headers.js";
import { refuseRequest } from "./refusal.js";
import type { HttpTarget } from "./target.js";

export interface Forwarding {
  request: IncomingMessage;
  response: ServerResponse;
  target: HttpTarget;
  upstream: Socket;
  exchange: Exchange;
  headerBytes: number;
}

/** Passes one plain HTTP request to the origin, on a connection of its own, and the answer back. */
export function forward({ request, response, target, upstream, exchange, headerBytes }: Forwarding): void {
  let answer: IncomingMessage | undefined;
  const fail = (reason: string): void => {
    if (exchange.ended || response.writableEnded || answer?.complete) return;
    exchange.failed(`upstream: ${reason}`);
    // Once the answer has begun, only a cut tells the client that it is incomplete.
    if (answer) response.destroy();
    else refuseRequest(response, exchange, { status: 502, reason });
  };

  exchange.onEnd(() => {
    upstream.destroy();
    // The origin may answer before the body ends; the rest must not block the client's next request.
    request.unpipe().resume();
  });
  const outgoing = httpRequest({
    createConnection: () => upstream,
    method: request.method,
    path: target.path,
    headers: [
      "Host",
      target.authority,
      ...forwardedHeaders(request, ["host"]),
      ...framingHeaders(request),
      "Connection",
      "close",
    ],
    maxHeaderSize: headerBytes,
  });
  outgoing.on("error", (error) => fail(error.message));
  outgoing.on("close", () => fail("closed before the answer was complete"));
  outgoing.on("continue", () => {
    if (request.httpVersion !== "1.0") response.writeContinue();
  });
  outgoing.on("response", (incoming) => {
    incoming.on("error", (error) => fail(error.message));
    const flaw = flawOf(incoming);
    if (flaw) return fail(flaw);
    answer = incoming;
    const status = incoming.statusCode ?? 502;
    response.writeHead(status, incoming.statusMessage, forwardedHeaders(incoming));
    // Sends the head now. flushHeaders() would re-encode its non-ASCII bytes.
    response.write(Buffer.alloc(0));
    exchange.answered(status);
    exchange.meter(incoming, "bytesDown");
    incoming.pipe(response);
  });
  exchange.meter(request, "bytesUp");
  request.pipe(outgoing);
}

/** What Node's parser lets in, but we cannot pass on. */
function flawOf({ statusCode = 0, statusMessage = "", headers }: IncomingMessage): string | undefined {
  if (statusCode < 200) return `unexpected status ${statusCode}`;
  if (/[^\t\x20-\x7e\x80-\xff]/.test(statusMessage)) return "control characters in the status line";
  if ((headers["transfer-encoding"] ?? "chunked").toLowerCase() !== "chunked") return "unsupported transfer coding";
  return undefined;
}
