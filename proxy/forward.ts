import { type IncomingMessage, request as httpRequest, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Exchange } from "./exchange.js";
import type { Injector } from "./faults/injector.js";
import { forwardedHeaders, framingHeaders } from "./headers.js";
import type { Parent } from "./parent-url.js";
import { pump } from "./pump.js";
import { CHALLENGE, refuseRequest } from "./refusal.js";
import type { RequestTarget } from "./request-target.js";

export interface Forwarding {
  request: IncomingMessage;
  response: ServerResponse;
  target: RequestTarget;
  upstream: Socket;
  exchange: Exchange;
  headerBytes: number;
  faults: Injector;
  /** Set when `upstream` ends at a parent proxy, and not at the origin. */
  parent?: Parent;
}

/** Passes one plain or decrypted request to the origin, on a connection of its own, and the answer back. */
export function forward(forwarding: Forwarding): void {
  const { request, response, target, upstream, exchange, headerBytes, parent } = forwarding;
  let answer: IncomingMessage | undefined;
  const fail = (reason: string): void => {
    // Once there is an answer, a failure shows when its body is read.
    if (exchange.ended || response.writableEnded || answer) return;
    exchange.failed(`upstream: ${reason}`);
    refuseRequest(response, exchange, { status: 502, reason });
  };

  exchange.onEnd(() => {
    upstream.destroy();
    // The origin may answer before the body ends; the rest must not block the client's next request.
    request.unpipe().resume();
  });
  const outgoing = httpRequest({
    createConnection: () => upstream,
    method: request.method,
    path: parent ? `http://${target.authority}${target.path}` : target.path,
    headers: [
      "Host",
      target.authority,
      ...forwardedHeaders(request, ["host"]),
      ...framingHeaders(request),
      ...(parent?.loginHeaders ?? []),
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
    passOn(incoming, forwarding).catch((error: unknown) => {
      exchange.failed(String(error));
      response.destroy();
    });
  });
  exchange.meter(request, "bytesUp");
  request.pipe(outgoing);
}

async function passOn(answer: IncomingMessage, { response, exchange, faults }: Forwarding): Promise<void> {
  const { statusCode = 502, statusMessage } = answer;
  await faults.onHeaders();
  // A challenge is for one hop only, but a 407 must carry one.
  const challenge = statusCode === 407 ? Object.entries(CHALLENGE).flat() : [];
  response.writeHead(statusCode, statusMessage, [...forwardedHeaders(answer), ...challenge]);
  exchange.answered(statusCode);
  // Sends the head now. flushHeaders() would re-encode its non-ASCII bytes.
  await new Promise((written) => response.write(Buffer.alloc(0), written));
  await pump(answer, faults, response, exchange);
}

/** What Node's parser lets in, but we cannot pass on. */
function flawOf({ statusCode = 0, statusMessage = "", headers }: IncomingMessage): string | undefined {
  if (statusCode < 200) return `unexpected status ${statusCode}`;
  if (/[^\t\x20-\x7e\x80-\xff]/.test(statusMessage)) return "control characters in the status line";
  if ((headers["transfer-encoding"] ?? "chunked").toLowerCase() !== "chunked") return "unsupported transfer coding";
  return undefined;
}
