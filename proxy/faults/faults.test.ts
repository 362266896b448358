import { once } from "node:events";
import { describe, expect, test } from "vitest";
import {
  connectTo,
  dial,
  endedRecords,
  httpOrigin,
  openTunnel,
  readAll,
  send,
  tcpOrigin,
  testProxy,
} from "../testing/loopback.js";
import { clientOf, httpsOrigin, intercepting, open, startTls } from "../testing/secure.js";

const body = "0123456789".repeat(20_000);
const serve = (_, response) => response.end(body);
const get = (target) => `GET ${target} HTTP/1.1\r\nHost: origin.test\r\nConnection: close\r\n\r\n`;

const layers = {
  async tunnel(proxy) {
    const port = await tcpOrigin((socket) => socket.resume().end(body));
    const client = dial(proxy);
    client.write(connectTo(`origin.test:${port}`));
    return client;
  },
  async plain(proxy) {
    const port = await httpOrigin(serve);
    const client = dial(proxy);
    client.write(get(`http://origin.test:${port}/`));
    return client;
  },
  async decrypted(proxy) {
    const client = await startTls(await openTunnel(proxy, await httpsOrigin(serve)));
    client.write(get("/"));
    return client;
  },
};

describe.each(Object.keys(layers))("on a %s connection", (layer) => {
  const proxyWith = (fault) =>
    testProxy({ config: { ...(layer === "decrypted" ? intercepting : open), faults: [{ id: "f", ...fault }] } });
  async function download(proxy) {
    const client = await layers[layer](proxy);
    const began = performance.now();
    const [head, received] = (await readAll(client)).split("\r\n\r\n");
    client.end();
    return { head, received, ms: performance.now() - began };
  }

  test.each([
    { type: "delay", ms: 200 },
    { type: "hold-headers", ms: 200 },
    { type: "bandwidth", bytesPerSecond: 1_000_000 },
    { type: "trickle", bytes: 2, everyMs: 50, afterBytes: body.length - 9 },
  ])("$type takes its time and loses nothing", async (fault) => {
    const proxy = await proxyWith(fault);
    const { received, ms } = await download(proxy);
    expect(received === body).toBe(true);
    expect(ms).toBeGreaterThan(180);
    expect(proxy.faultHits()).toEqual({ f: 1 });
    expect((await endedRecords(proxy)).filter(({ faults }) => faults)).toHaveLength(1);
  });

  test.each([
    [0, 1],
    [100_001, 1],
    [body.length, 0],
  ])("a cut after %i bytes delivers just those, with %i hits", async (afterBytes, hits) => {
    const proxy = await proxyWith({ type: "cut", afterBytes });
    expect((await download(proxy)).received.length).toBe(afterBytes);
    expect(proxy.faultHits()).toEqual({ f: hits });
    await endedRecords(proxy);
  });

  test("corrupt changes one byte", async () => {
    const { received } = await download(await proxyWith({ type: "corrupt", atByte: 70_000 }));
    expect(received === `${body.slice(0, 70_000)}\xcf${body.slice(70_001)}`).toBe(true);
  });

  test("a stall lasts until the client leaves", async () => {
    const proxy = await proxyWith({ type: "stall", afterBytes: 5 });
    const client = await layers[layer](proxy);
    const answer = readAll(client);
    await expect.poll(() => proxy.records().at(-1)?.faults).toEqual(["stall after 5 bytes"]);
    expect(proxy.records().at(-1).endedAt).toBeUndefined();
    client.end();
    expect(await answer).toMatch(/\r\n\r\n01234$/);
    await endedRecords(proxy);
  });

  test("rate-limit says when to come back", async () => {
    const { head } = await download(await proxyWith({ type: "rate-limit", retryAfterSeconds: 7 }));
    expect(head).toMatch(/^HTTP\/1.1 429 .*Retry-After: 7\r\n/s);
  });

  test("fail refuses so many times, even side by side, then passes", async () => {
    const proxy = await proxyWith({ type: "fail", times: 2 });
    const answers = await Promise.all([1, 2, 3].map(() => download(proxy)));
    expect(answers.map(({ head }) => head.split(" ")[1]).sort()).toEqual(["200", "502", "502"]);
  });
});

test("a fault keeps to its scope, and its hits survive configure()", async () => {
  const port = await httpOrigin(serve);
  const config = { ...open, faults: [{ id: "f", type: "fail", times: 1, host: "origin.test", path: "/blobs/*" }] };
  const proxy = await testProxy({ config });
  const status = async (host, path) => (await clientOf(proxy)(`http://${host}:${port}${path}`)).status;
  expect(await send(proxy, connectTo(`origin.test:${port}`))).toMatch(/^HTTP\/1.1 200/);
  expect([await status("other.test", "/blobs/a"), await status("origin.test", "/a")]).toEqual([200, 200]);
  expect(await status("origin.test", "/blobs/a")).toBe(502);
  expect(proxy.records().at(-1)).toMatchObject({
    refusal: "502",
    faults: ["fail with 502 on origin.test /blobs/*, once"],
  });
  proxy.configure(config);
  expect(await status("origin.test", "/blobs/a")).toBe(200);
  proxy.configure(open);
  expect(proxy.faultHits()).toEqual({ f: 1 });
});

test("a fault holds the origin back, and a client that resets frees it", async () => {
  const origins = [];
  const port = await tcpOrigin((socket) => origins.push(socket.end(Buffer.alloc(64 << 20))));
  const faults = [{ id: "f", type: "trickle", bytes: 1, everyMs: 60_000 }];
  const proxy = await testProxy({ config: { ...open, faults } });
  const client = await openTunnel(proxy, port);
  await once(client, "data");
  expect(origins[0].writableFinished).toBe(false);
  client.resetAndDestroy();
  await expect.poll(() => origins[0].destroyed).toBe(true);
  expect(await endedRecords(proxy)).toMatchObject([{ bytesDown: 1 }]);
});
