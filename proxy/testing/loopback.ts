import { once } from "node:events";
import { createServer as createHttpServer, type RequestListener } from "node:http";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { ProxyAgent } from "undici";
import { expect, onTestFinished } from "vitest";
import { type ProxyOptions, type ProxyRecord, type RunningProxy, startProxy } from "../index.js";

/** A proxy that allows everything, and for which every host is 127.0.0.1. */
export async function testProxy(options: Partial<ProxyOptions> = {}): Promise<RunningProxy> {
  const proxy = await startProxy({
    host: "127.0.0.1",
    port: 0,
    config: { rules: [], otherwise: "allow" },
    resolve: () => Promise.resolve("127.0.0.1"),
    ...options,
  });
  onTestFinished(() => proxy.close());
  return proxy;
}

export async function listen(server: Server): Promise<number> {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => socket.destroy())));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return (server.address() as AddressInfo).port;
}

export function tcpOrigin(onSocket: (socket: Socket) => void): Promise<number> {
  return listen(createServer({ allowHalfOpen: true }, onSocket));
}

export function httpOrigin(onRequest: RequestListener): Promise<number> {
  return listen(createHttpServer(onRequest));
}

export function agentFor(proxy: RunningProxy, ca?: string): ProxyAgent {
  const agent = new ProxyAgent({ uri: `http://127.0.0.1:${proxy.port}`, proxyTunnel: false, requestTls: { ca } });
  onTestFinished(() => agent.destroy());
  return agent;
}

export function dial(proxy: RunningProxy): Socket {
  const socket = connect({ host: "127.0.0.1", port: proxy.port, allowHalfOpen: true });
  onTestFinished(() => void socket.destroy());
  return socket.on("error", () => socket.destroy());
}

export async function readAll(socket: Socket): Promise<string> {
  const chunks: Buffer[] = [];
  await once(
    socket.on("data", (chunk) => chunks.push(chunk)),
    "end",
  );
  return Buffer.concat(chunks).toString("latin1");
}

/** Sends exact bytes, half-closes, and gives the whole answer. */
export function send(proxy: RunningProxy, bytes: string | Uint8Array): Promise<string> {
  return readAll(dial(proxy).end(bytes));
}

export function connectTo(authority: string): string {
  return `CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n\r\n`;
}

export async function openTunnel(proxy: RunningProxy, port: number): Promise<Socket> {
  const socket = dial(proxy);
  socket.write(connectTo(`origin.test:${port}`));
  await once(socket, "readable");
  const accepted = "HTTP/1.1 200 Connection established\r\n\r\n";
  expect(String(socket.read(accepted.length))).toBe(accepted);
  return socket;
}

export async function endedRecords(proxy: RunningProxy): Promise<ProxyRecord[]> {
  await expect
    .poll(() => proxy.records().filter((record) => !record.endedAt), { interval: 5, timeout: 10_000 })
    .toEqual([]);
  return proxy.records();
}
