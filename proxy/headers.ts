import type { IncomingMessage } from "node:http";

const HOP_BY_HOP = [
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authentication-info",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];

/** The headers to pass on, in their order and case, as a flat list of names and values. */
export function forwardedHeaders(message: IncomingMessage, alsoDrop: string[] = []): string[] {
  const nominated = (message.headers.connection ?? "").split(",").map((name) => name.trim().toLowerCase());
  const dropped = new Set([...HOP_BY_HOP, ...nominated, ...alsoDrop]);
  // Without its length, a body would be read as the next message.
  dropped.delete("content-length");
  const headers = message.rawHeaders.flatMap((name, index, all) =>
    index % 2 === 0 && !dropped.has(name.toLowerCase()) ? [name, all[index + 1] ?? ""] : [],
  );
  return [...headers, "Via", `${message.httpVersion} pullrig`];
}

/** Frames the forwarded request's body as the client did. Left alone, Node goes by the method. */
export function framingHeaders({ headers, method = "" }: IncomingMessage): string[] {
  if (headers["transfer-encoding"]) return ["Transfer-Encoding", headers["transfer-encoding"]];
  const bodiless = ["GET", "HEAD", "DELETE", "OPTIONS", "TRACE"].includes(method);
  return bodiless || headers["content-length"] !== undefined ? [] : ["Content-Length", "0"];
}
