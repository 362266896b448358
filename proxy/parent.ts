import { once } from "node:events";
import { type IncomingMessage, request, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { type Endpoint, formatEndpoint } from "./address.js";
import type { Parent } from "./parent-url.js";
import { Unreachable } from "./upstream.js";

/** Turns a connection to the parent into a tunnel to `target`, or throws the parent's refusal. */
export async function tunnelThrough(
  parent: Parent,
  socket: Socket,
  target: Endpoint,
  headerBytes: number,
): Promise<void> {
  const authority = formatEndpoint(target);
  const asking = request({
    createConnection: () => socket,
    method: "CONNECT",
    path: authority,
    headers: ["Host", authority, ...parent.loginHeaders, "Via", "1.1 pullrig", "Connection", "keep-alive"],
    maxHeaderSize: headerBytes,
  });
  // Bytes that came with the answer go back at once, ahead of an end that may follow them.
  asking.once("connect", (_answer, _socket, head: Buffer) => socket.unshift(head));
  const [{ statusCode = 0, headers }] = (await once(asking.end(), "connect")) as [IncomingMessage];
  if (statusCode >= 200 && statusCode < 300) return;
  // Its page stays behind: such pages can quote the request, with our login in it.
  const retryAfter = headers["retry-after"]?.match(/^[\w ,:]+$/)?.[0];
  throw new Unreachable(
    `the parent proxy answered ${statusCode} ${STATUS_CODES[statusCode] ?? ""}`.trim(),
    statusCode >= 400 && statusCode < 600 ? statusCode : 502,
    retryAfter === undefined ? {} : { "Retry-After": retryAfter },
  );
}
