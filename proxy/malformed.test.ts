import fc from "fast-check";
import { once } from "node:events";
import { connect } from "node:tls";
import { expect, test } from "vitest";
import { connectTo, dial, endedRecords, httpOrigin, readAll, send, testProxy } from "./testing/loopback.js";

test.each([
  ["garbage", "\x00\x01\x02", 400],
  ["half a head", "GET http://origin.test/ HT", 400],
  ["a CONNECT with no port", connectTo("origin.test"), 400],
  ["IPv6 with no brackets", connectTo("::1:443"), 400],
  ["a request meant for an origin", "GET /v2/ HTTP/1.1\r\nHost: origin.test\r\n\r\n", 400],
  ["another scheme", "GET ftp://origin.test/ HTTP/1.1\r\nHost: origin.test\r\n\r\n", 400],
  ["two framings", "PUT http://origin.test/ HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400],
  ["a huge head", `GET http://origin.test/ HTTP/1.1\r\nX: ${"a".repeat(300_000)}\r\n\r\n`, 431],
])("%s is answered and recorded once", async (_, bytes, status) => {
  const proxy = await testProxy({ resolve: () => Promise.resolve(undefined) });
  expect(await send(proxy, bytes)).toContain(`HTTP/1.1 ${status} `);
  expect(await endedRecords(proxy)).toMatchObject([{ decision: "malformed", status }]);
});

test("a TLS client is answered in plain HTTP", async () => {
  const proxy = await testProxy();
  const [error] = await once(connect({ host: "127.0.0.1", port: proxy.port }), "error");
  expect(error.code).toMatch(/^ERR_SSL_|^EPROTO$/);
  expect(proxy.records()).toMatchObject([{ decision: "malformed", status: 400, rule: expect.stringContaining("TLS") }]);
});

test("a slow head gets a 408, and a connection that says nothing leaves no record", async () => {
  const proxy = await testProxy({ limits: { headerMs: 300 } });
  expect(await send(proxy, "")).toBe("");
  const client = dial(proxy);
  client.write("CONNECT ");
  expect(await readAll(client)).toMatch(/^HTTP\/1.1 408 Request Timeout/);
  expect(proxy.records()).toMatchObject([{ status: 408 }]);
});

test("damaged requests leave no socket or record open", async () => {
  const port = await httpOrigin((request, response) => request.resume().on("end", () => response.end("ok")));
  const proxy = await testProxy({
    config: { rules: [{ action: "allow", pattern: `*:${port}` }], otherwise: "deny" },
  });
  const sockets = () => process.getActiveResourcesInfo().filter((kind) => kind === "TCPSocketWrap").length;
  const before = sockets();
  const put = `PUT http://origin.test:${port}/ HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n`;
  const tunnel = connectTo(`origin.test:${port}`);
  const damage = fc.tuple(
    fc.constantFrom(put, tunnel, put + put, put + tunnel),
    fc.nat(200),
    fc.string({ unit: "binary-ascii" }),
    fc.boolean(),
  );
  for (const [whole, at, noise, cut] of fc.sample(damage, { seed: 2, numRuns: 300 })) {
    const client = dial(proxy).resume();
    client.end(whole.slice(0, at) + noise + (cut ? "" : whole.slice(at)));
    await new Promise((closed) => client.once("close", closed));
  }
  await endedRecords(proxy);
  await expect.poll(sockets, { timeout: 5000 }).toBeLessThanOrEqual(before);
  expect(await send(proxy, put)).toMatch(/^HTTP\/1.1 200 OK/);
});
