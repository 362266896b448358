import type { IncomingMessage, ServerResponse } from "node:http";
import { TLSSocket } from "node:tls";
import send from "send";
import type { LabRecord, Upstream, WebSite } from "../protocol.js";
import { noteAnswer, noteBody } from "./records.js";
import { cut, relayRequest } from "./relay.js";

function answerWith(response: ServerResponse, record: LabRecord, status: number, headers = {}): void {
  noteAnswer(record, status);
  response.writeHead(status, { ...headers, "content-length": 0 }).end();
}

function serveFile(
  request: IncomingMessage,
  response: ServerResponse,
  record: LabRecord,
  root: string,
  path: string,
  fallback?: string,
): void {
  if (request.method !== "GET" && request.method !== "HEAD") {
    return answerWith(response, record, 405, { allow: "GET, HEAD" });
  }
  response.on("finish", () => noteAnswer(record, response.statusCode));
  // A date counts whole seconds, so a file that was replaced within one would pass for unchanged.
  const sending = send(request, path, { root, dotfiles: "allow", lastModified: false }).on("stream", (body) => {
    noteAnswer(record, response.statusCode);
    noteBody(record, body);
  });
  if (fallback) sending.on("error", () => serveFile(request, response, record, root, fallback));
  sending.pipe(response);
}

function passToUpstream(
  request: IncomingMessage,
  response: ServerResponse,
  record: LabRecord,
  { address, port }: Upstream,
): void {
  relayRequest(request, response, record, {
    target: { host: address, port },
    path: request.url ?? "/",
    // The upstream speaks plain HTTP, and needs this to write its own URLs.
    headers: { "X-Forwarded-Proto": request.socket instanceof TLSSocket ? "https" : "http" },
    onFailure({ code }) {
      if (response.headersSent || code === "ECONNRESET" || code === "EPIPE") cut(response);
      else answerWith(response, record, 502);
    },
  });
}

export function serveWebSite(
  { redirects, fallback, source }: WebSite,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
  record: LabRecord,
): void {
  const location = redirects[path];
  if (location) answerWith(response, record, 302, { location });
  else if ("folder" in source) serveFile(request, response, record, source.folder, path, fallback);
  else passToUpstream(request, response, record, source.upstream);
}
