import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import httpProxy, { type ServerOptions } from "http-proxy";
import type { LabRecord } from "../protocol.js";
import { noteAnswer, noteBody } from "./records.js";

/** These are about one connection, and end at the front end. It has already answered an `Expect` itself. */
const hopHeaders = [
  "connection",
  "keep-alive",
  "proxy-authorization",
  "proxy-connection",
  "upgrade",
  "trailer",
  "expect",
];

export interface RelayTarget extends Pick<ServerOptions, "target" | "headers" | "agent"> {
  path: string;
  /** Called when it cannot be reached, or ends or garbles its answer, while the client still waits. */
  onFailure(error: NodeJS.ErrnoException): void;
}

/** Closes the connection in the middle of an answer, after what has been written so far. */
export function cut(response: ServerResponse): void {
  response.socket?.destroySoon();
}

/** http-proxy merges the slashes of a path, merges repeated headers, and takes a chunked DELETE for an empty one. */
function restoreRequest(outgoing: ClientRequest, { headers, rawHeaders }: IncomingMessage, path: string): void {
  const keptAlive = outgoing.shouldKeepAlive;
  outgoing.path = path;
  for (const name of Object.keys(headers)) outgoing.removeHeader(name);
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const name = rawHeaders[index]!;
    if (!hopHeaders.includes(name.toLowerCase())) outgoing.appendHeader(name, rawHeaders[index + 1]!);
  }
  outgoing.setHeader("Connection", keptAlive ? "keep-alive" : "close");
}

/** http-proxy holds the headers back until the body begins, and leaves the client waiting when a body is cut. */
function followAnswer(answer: IncomingMessage, response: ServerResponse, record: LabRecord): void {
  try {
    response.flushHeaders();
  } catch {
    // Node reads some status lines that it refuses to write.
    answer.unpipe(response);
    return cut(response);
  }
  noteAnswer(record, response.statusCode);
  noteBody(record, answer);
  answer.on("error", () => cut(response));
}

/** Passes a request on with http-proxy, and its answer back. It sets no time limit, so a stall stays one. */
export function relayRequest(
  request: IncomingMessage,
  response: ServerResponse,
  record: LabRecord,
  { path, onFailure, ...options }: RelayTarget,
): void {
  const proxy = httpProxy.createProxyServer({
    ...options,
    toProxy: true,
    ignorePath: true,
    preserveHeaderKeyCase: true,
  });
  let answer: IncomingMessage | undefined;
  // With this header, http-proxy would not emit proxyReq.
  delete request.headers.expect;
  proxy.on("proxyReq", (outgoing) => {
    restoreRequest(outgoing, request, path);
    outgoing.on("response", (incoming) => followAnswer(incoming, response, record));
    // An answer that switches protocols ends the request with neither a response nor an error.
    outgoing.on("close", () => response.headersSent || cut(response));
    response.on("close", () => outgoing.destroy());
  });
  proxy.on("proxyRes", (incoming) => {
    answer = incoming;
    for (const name of hopHeaders) delete incoming.headers[name];
    incoming.headers.via = [incoming.headers.via ?? [], "1.1 http-proxy"].flat().join(", ");
  });
  proxy.web(request, response, {}, (error) => {
    if (!request.socket.destroyed && !answer?.complete) onFailure(error);
  });
}
