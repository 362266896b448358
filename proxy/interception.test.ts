import { once } from "node:events";
import { expect, test } from "vitest";
import { connectTo, endedRecords, openTunnel, readAll, send, testProxy } from "./testing/loopback.js";
import {
  basic,
  clientOf,
  httpsOrigin,
  intercepting,
  originAuthority,
  proxyAuthority,
  startTls,
} from "./testing/secure.js";

const origin = () => httpsOrigin((request, response) => response.end(request.url));

test("decrypted requests are judged and recorded one by one, under the tunnel's login", async () => {
  const base = `https://origin.test:${await origin()}`;
  const rules = [
    { action: "allow", pattern: "origin.test", method: "get" },
    { action: "deny", pattern: "*", path: "/v2/*/blobs/*" },
  ];
  const logins = [{ user: "me", password: "pw" }];
  const proxy = await testProxy({ config: { ...intercepting, rules, otherwise: "deny", logins } });
  const get = clientOf(proxy, { token: basic("me:pw") });
  expect(await get(`${base}/v2/?sig=1`)).toMatchObject({ status: 200, body: "/v2/?sig=1" });
  expect(await get(`${base}/v2/a/b/%62lobs/c`)).toMatchObject({ status: 403 });
  expect(await get(`${base}/v2/`, { method: "DELETE" })).toMatchObject({ status: 403 });
  expect(proxy.records()[0]).toMatchObject({ method: "CONNECT", status: 200, intercepted: true });
  expect(proxy.records().filter(({ path }) => path)).toMatchObject([
    { method: "GET", path: "/v2/", intercepted: true, user: "me", rule: "allow GET origin.test", bytesDown: 10 },
    { decision: "denied", rule: "deny * /v2/*/blobs/*" },
    { method: "DELETE", decision: "denied" },
  ]);
});

test.each(["origin.test", "127.0.0.0/8"])("a host exempt as %s keeps its own certificate", async (pattern) => {
  const intercept = { authority: proxyAuthority, except: [pattern] };
  const rules = [{ action: "deny", pattern: "*", path: "*" }];
  const proxy = await testProxy({ config: { ...intercepting, intercept, rules } });
  const get = clientOf(proxy, { ca: originAuthority.cert });
  expect(await get(`https://origin.test:${await origin()}/`)).toMatchObject({ status: 200 });
  expect(proxy.records().map(({ intercepted }) => intercepted)).toEqual([undefined]);
});

test("a client that rejects the certificate, or sends no TLS, leaves an error", async () => {
  const proxy = await testProxy({ config: intercepting });
  await expect(startTls(await openTunnel(proxy, 443), originAuthority.cert)).rejects.toThrow(/certificate/);
  await send(proxy, `${connectTo("origin.test:443")}GET / HTTP/1.1\r\n\r\n`);
  await send(proxy, connectTo("origin.test:443"));
  const failed = { intercepted: true, error: expect.stringMatching(/^client TLS: /) };
  expect(await endedRecords(proxy)).toMatchObject([failed, failed, failed]);
});

test("an untrusted origin is a 502, and an unknown one is so already at the CONNECT", async () => {
  const resolve = (host) => Promise.resolve(host === "origin.test" ? "127.0.0.1" : undefined);
  const proxy = await testProxy({ resolve, config: { ...intercepting, trust: undefined } });
  const answer = await clientOf(proxy)(`https://origin.test:${await origin()}/`);
  expect(answer).toMatchObject({ status: 502, body: expect.stringContaining("certificate") });
  expect(await send(proxy, connectTo("other.test:443"))).toMatch(/^HTTP\/1.1 502 /);
});

test.each(["GET / HTTP/1.1\r\nHost: other.test\r\n\r\n", connectTo("other.test:443"), "\x00"])(
  "%j inside a tunnel is a 400",
  async (request) => {
    const proxy = await testProxy({ config: intercepting });
    const secure = await startTls(await openTunnel(proxy, await origin()));
    expect(await readAll(secure.end(request))).toMatch(/^HTTP\/1.1 400 /);
    await endedRecords(proxy);
  },
);

test("a reset goes through the TLS", async () => {
  const rules = [{ action: "deny", pattern: "*", method: "GET", refusal: "reset" }];
  const proxy = await testProxy({ config: { ...intercepting, rules } });
  await expect(clientOf(proxy)(`https://origin.test:${await origin()}/`)).rejects.toThrow("ECONNRESET");
  expect((await endedRecords(proxy))[1]).toMatchObject({ refusal: "reset" });
});

test("a handshake that never comes is given up", async () => {
  const proxy = await testProxy({ config: intercepting, limits: { headerMs: 200 } });
  await readAll(await openTunnel(proxy, 443));
  expect(await endedRecords(proxy)).toMatchObject([{ error: "client TLS: TLS handshake timeout" }]);
});

test("clients that leave at any point, and origins that die, leave no socket or record open", async () => {
  const port = await httpsOrigin((request, response) =>
    response.write("x".repeat(100_000), () => request.url === "/dying" && response.destroy()),
  );
  const proxy = await testProxy({ config: intercepting });
  const sockets = () => process.getActiveResourcesInfo().filter((kind) => kind === "TCPSocketWrap").length;
  const before = sockets();
  for (const stage of ["tunnel", "handshake", "request", "answer", "dying"]) {
    const client = await openTunnel(proxy, port);
    const secure = stage === "tunnel" ? undefined : (await startTls(client)).on("error", () => client.destroy());
    if (secure && stage !== "handshake") secure.write(`GET /${stage} HTTP/1.1\r\nHost: origin.test\r\n\r\n`);
    if (stage === "answer") await once(secure, "data");
    if (stage === "dying") await readAll(secure);
    client.resetAndDestroy();
  }
  expect((await endedRecords(proxy)).at(-1)).toMatchObject({ path: "/dying", error: "upstream: aborted" });
  await expect.poll(sockets, { timeout: 5000 }).toBeLessThanOrEqual(before);
});
