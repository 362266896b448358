import { createCipheriv } from "node:crypto";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { connect as connectTls, createServer as createTlsServer } from "node:tls";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { connectForRelay, relay } from "./relay.js";
import { endedRecords, listen, openTunnel, readAll, tcpOrigin, testProxy } from "./testing/loopback.js";

const MiB = 1 << 20;
// It never repeats, so bytes from another offset or another tunnel cannot pass for the right ones.
const noise = createCipheriv("aes-128-ctr", Buffer.alloc(16, 7), Buffer.alloc(16)).update(Buffer.alloc(16 * MiB));

function dial(port: number, open = connectForRelay): Socket {
  const socket = open({ host: "127.0.0.1", port, allowHalfOpen: true });
  onTestFinished(() => void socket.destroy());
  return socket;
}

/** Reads to the end, stopping now and then. Gives the count of bytes, or -1 if any was wrong. */
async function check(socket: Socket, expected: Buffer, stopEvery = Infinity): Promise<number> {
  let [offset, stoppedAt, intact] = [0, 0, true];
  socket.on("data", (chunk: Buffer) => {
    intact &&= chunk.equals(expected.subarray(offset, offset + chunk.length));
    offset += chunk.length;
    if (offset - stoppedAt < stopEvery) return;
    stoppedAt = offset;
    socket.pause();
    void pause(2).then(() => socket.resume());
  });
  await once(socket.resume(), "end");
  return intact ? offset : -1;
}

test("every byte arrives both ways, with more stalled tunnels than pooled buffers and some cut short", async () => {
  const stream = fc.record({ start: fc.nat(8 * MiB), extra: fc.nat(MiB), stopEvery: fc.integer({ min: 1, max: MiB }) });
  const plans = fc.sample(fc.record({ up: stream, down: stream }), { seed: 4, numRuns: 64, unbiased: true });
  // More than the kernel's buffers hold.
  const payload = ({ start, extra }) => noise.subarray(start, start + 6 * MiB + extra);
  const proxy = await testProxy();
  const tunnels = [];
  for (const { up, down } of plans) {
    const accepted: Socket[] = [];
    const client = await openTunnel(proxy, await tcpOrigin((socket) => accepted.push(socket)));
    await expect.poll(() => accepted.length, { interval: 1 }).toBe(1);
    tunnels.push({ up, down, client, origin: accepted[0]! });
  }
  for (const { up, down, client, origin } of tunnels) {
    client.end(payload(up));
    origin.end(payload(down));
  }
  const quietMs = () => Date.now() - Math.max(...proxy.records().map(({ lastActiveAt }) => lastActiveAt));
  await expect.poll(() => proxy.records().every(({ bytesDown }) => bytesDown > 0), { timeout: 20_000 }).toBe(true);
  await expect.poll(quietMs, { timeout: 20_000 }).toBeGreaterThan(100);
  expect(proxy.records().filter(({ bytesDown }) => bytesDown < 6 * MiB).length).toBeGreaterThan(48);

  // These give their buffers back in the middle of a write.
  for (const { client } of tunnels.splice(0, 8)) client.destroy();
  const arrived = await Promise.all(
    tunnels.map(async ({ up, down, client, origin }) => {
      const [bytesUp, bytesDown] = await Promise.all([
        check(origin, payload(up), up.stopEvery),
        check(client, payload(down), down.stopEvery),
      ]);
      return { bytesUp, bytesDown };
    }),
  );
  const sent = tunnels.map(({ up, down }) => ({ bytesUp: payload(up).length, bytesDown: payload(down).length }));
  expect(arrived).toEqual(sent);
  expect((await endedRecords(proxy)).slice(8)).toMatchObject(sent);
});

test("a download alone keeps a tunnel from going idle", async () => {
  const port = await tcpOrigin(async (socket) => {
    for (let count = 0; count < 30; count++) await pause(50, socket.write("x"));
    socket.end();
  });
  const client = await openTunnel(await testProxy({ limits: { idleMs: 1000 } }), port);
  expect(await readAll(client)).toBe("x".repeat(30));
});

test("until it is relayed, the socket is an ordinary stream", async () => {
  const socket = dial(await tcpOrigin((origin) => origin.end(noise)));
  const chunks: Buffer[] = [];
  for await (const chunk of socket) chunks.push(chunk);
  expect(Buffer.concat(chunks).equals(noise)).toBe(true);
});

test("the socket can carry TLS", async () => {
  const psk = Buffer.alloc(32, 1);
  const ciphers = "PSK+HIGH";
  const port = await listen(createTlsServer({ ciphers, pskCallback: () => psk }, (origin) => origin.end(noise)));
  const socket = dial(port);
  await once(socket, "connect");
  const pskCallback = () => ({ psk, identity: "test" });
  const secure = connectTls({ socket, ciphers, pskCallback, checkServerIdentity: () => undefined });
  expect(await check(secure, noise)).toBe(noise.length);
});

test.each([100, noise.length])("of %i bytes, those read before the relay began go first", async (length) => {
  const from = dial(await tcpOrigin((origin) => origin.end(noise.subarray(0, length))));
  await once(from, "readable");
  from.read(10);
  let [arrived, counted] = [undefined, 0];
  const to = dial(await tcpOrigin((sink) => void check(sink, noise.subarray(10)).then((n) => (arrived = n))), connect);
  relay(from, to, (bytes) => (counted += bytes));
  await expect.poll(() => arrived, { timeout: 10_000 }).toBe(length - 10);
  expect(counted).toBe(length - 10);
});
