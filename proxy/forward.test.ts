import { once } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { request } from "undici";
import { expect, test } from "vitest";
import { agentFor, dial, endedRecords, httpOrigin, readAll, send, tcpOrigin, testProxy } from "./testing/loopback.js";

const echoOrigin = () =>
  httpOrigin((incoming, response) => void text(incoming).then((body) => response.end(`<${body}>`)));
const cannedOrigin = (answer: string) => tcpOrigin((socket) => socket.once("data", () => socket.end(answer, "latin1")));
const get = (port: number, rest = "\r\n") => `GET http://origin.test:${port}/ HTTP/1.1\r\nHost: origin.test\r\n${rest}`;

test("requests are relayed and recorded one by one", async () => {
  const port = await echoOrigin();
  const proxy = await testProxy({
    config: { rules: [{ action: "allow", pattern: "origin.test" }], otherwise: "deny" },
  });
  const dispatcher = agentFor(proxy);
  const allowed = await request(`http://origin.test:${port}/v2/?sig=secret`, {
    dispatcher,
    method: "PUT",
    body: "abc",
  });
  expect(await allowed.body.text()).toBe("<abc>");
  const denied = await request(`http://other.test:${port}/`, { dispatcher });
  expect(await denied.body.text()).toContain(`<p>Forbidden: the proxy denied other.test port ${port}.</p>`);
  expect(await endedRecords(proxy)).toMatchObject([
    { method: "PUT", path: "/v2/", decision: "allowed", status: 200, bytesUp: 3, bytesDown: 5 },
    { method: "GET", decision: "denied", status: 403 },
  ]);
});

test("hop-by-hop headers and logins stop at the proxy, both ways", async () => {
  let seen: { url?: string; headers: IncomingHttpHeaders } | undefined;
  const port = await httpOrigin(({ url, headers }, response) => {
    seen = { url, headers };
    response.writeHead(200, { Connection: "x-hop", "X-Hop": "1", "Set-Cookie": ["a=1", "b=2"] }).end();
  });
  const proxy = await testProxy();
  const answer = await send(
    proxy,
    `GET http://me:hunter2@origin.test:${port}/a/../%7e?q HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: Basic eA==\r\n` +
      "Proxy-Connection: keep-alive\r\nConnection: X-Hop, upgrade\r\nUpgrade: h2c\r\nX-Hop: 1\r\nTE: trailers\r\nX-Kept: 1\r\n\r\n",
  );
  expect(seen).toEqual({
    url: "/a/../%7e?q",
    headers: { host: `origin.test:${port}`, "x-kept": "1", via: "1.1 pullrig", connection: "close" },
  });
  expect(answer).toContain("Set-Cookie: a=1\r\nSet-Cookie: b=2\r\n");
  expect(answer).not.toMatch(/x-hop/i);
  expect(JSON.stringify(proxy.records())).not.toContain("hunter2");
});

test.each([
  "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\n\r\n",
  "Connection: content-length\r\nContent-Length: 3\r\n\r\nabc",
])("a body keeps its framing: %j", async (rest) => {
  expect(await send(await testProxy(), get(await echoOrigin(), rest))).toContain("<abc>");
});

test("pipelined requests are answered in order", async () => {
  const port = await echoOrigin();
  const requests = ["a", "b"].map((body) => get(port, `Content-Length: 1\r\n\r\n${body}`));
  expect(await send(await testProxy(), requests.join(""))).toMatch(/<a>.*<b>/s);
});

test("the origin's 100 Continue reaches the client", async () => {
  const client = dial(await testProxy());
  client.write(get(await echoOrigin(), "Expect: 100-continue\r\nContent-Length: 3\r\n\r\n"));
  expect(String(await once(client, "data"))).toBe("HTTP/1.1 100 Continue\r\n\r\n");
  expect(await readAll(client.end("abc"))).toContain("<abc>");
});

test("an answer that ends with the connection is whole, with its header bytes unchanged", async () => {
  const proxy = await testProxy();
  const port = await cannedOrigin("HTTP/1.0 200 Fine\r\nX-Name: \xe9\r\n\r\nbody");
  expect(await send(proxy, get(port))).toMatch(
    /^HTTP\/1.1 200 Fine\r\nX-Name: \xe9\r\n.*\r\n\r\n4\r\nbody\r\n0\r\n\r\n$/s,
  );
  expect(proxy.records()[0]?.error).toBeUndefined();
});

test.each([
  "",
  "garbage",
  "HTTP/1.1 099 Odd\r\nContent-Length: 0\r\n\r\n",
  "HTTP/1.1 200 O\x01K\r\nContent-Length: 0\r\n\r\n",
  "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n",
  "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
])("an origin that answers %j gives a 502", async (answer) => {
  const proxy = await testProxy();
  expect(await send(proxy, get(await cannedOrigin(answer)))).toMatch(/^HTTP\/1.1 502 Bad Gateway/);
  expect(await endedRecords(proxy)).toMatchObject([{ status: 502, error: expect.stringMatching(/^upstream: /) }]);
});

test("an answer that is cut short never looks complete", async () => {
  const port = await cannedOrigin("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n");
  const proxy = await testProxy();
  await expect(
    request(`http://origin.test:${port}/`, { dispatcher: agentFor(proxy) }).then(({ body }) => body.text()),
  ).rejects.toThrow();
  expect(await endedRecords(proxy)).toMatchObject([{ status: 200, error: expect.stringMatching(/^upstream: /) }]);
});

test("a request is on record before its answer, and a client's reset frees the origin", async () => {
  let released: Promise<string> | undefined;
  const proxy = await testProxy();
  const client = dial(proxy);
  client.write(get(await tcpOrigin((socket) => void (released = readAll(socket)))));
  await expect.poll(() => released !== undefined).toBe(true);
  expect(proxy.records().map(({ decision, status }) => [decision, status])).toEqual([["allowed", undefined]]);
  client.resetAndDestroy();
  await released;
  expect(await endedRecords(proxy)).toMatchObject([{ error: "client: read ECONNRESET" }]);
});
