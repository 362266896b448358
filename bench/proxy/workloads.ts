import { setTimeout as pause } from "node:timers/promises";
import { within } from "../../harness/support/deadline.js";
import type { ProxyProcess } from "./proxy-process.js";
import { pour, Traffic, type Tunnel } from "./traffic.js";

const GiB = 2 ** 30;
const WINDOW_MS = 300;
const SLOW_BYTES_PER_MS = 400_000;

/** Gives one figure for each row of the table that it fills. */
export type Workload = (proxy: ProxyProcess) => Promise<number[]>;

function workload(name: string, run: (traffic: Traffic, proxy: ProxyProcess) => Promise<number[]>): Workload {
  return async (proxy) => {
    const traffic = await Traffic.through(proxy.port);
    try {
      return await within(60, `the end of ${name}`, run(traffic, proxy));
    } finally {
      traffic.close();
    }
  };
}

function atOnce<T>(count: number, task: () => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, task));
}

/** GiB a second, and the proxy's CPU seconds for each GiB. `flow` runs until its tunnel is cut. */
function throughput(count: number, flow: (tunnel: Tunnel) => Promise<void>): Workload {
  return workload("a throughput run", async (traffic, proxy) => {
    const flowing = Promise.all((await atOnce(count, () => traffic.open())).map(flow));
    const sample = async (afterMs: number): Promise<{ gib: number; seconds: number; cpu: number }> => {
      await Promise.race([flowing, pause(afterMs)]);
      return { gib: traffic.bytes / GiB, seconds: performance.now() / 1000, cpu: proxy.cpuSeconds() };
    };
    const start = await sample(60); // TCP's windows open first.
    const end = await sample(WINDOW_MS);
    const gib = end.gib - start.gib;
    return [gib / (end.seconds - start.seconds), (end.cpu - start.cpu) / gib];
  });
}

export const download = (count: number): Workload => throughput(count, (tunnel) => tunnel.download(Infinity));

export const upload = throughput(1, async (tunnel) => {
  await tunnel.download(1);
  pour(tunnel.socket);
  await new Promise((_, reject) => tunnel.socket.once("close", () => reject(new Error("An upload was cut."))));
});

/** Tunnels a second, each opened, used for one round trip and closed. */
export const setUps = workload("the set-up run", async (traffic) => {
  const start = performance.now();
  let count = 0;
  await atOnce(16, async () => {
    for (; performance.now() < start + WINDOW_MS; count++) {
      const tunnel = await traffic.open();
      await tunnel.download(1);
      tunnel.socket.destroy();
    }
  });
  return [(count * 1000) / (performance.now() - start)];
});

/** Peak MB with 1,000 tunnels open, once all have carried 1 MiB at the same time. */
export const manyTunnels = workload("1,000 tunnels", async (traffic, proxy) => {
  const tunnels: Tunnel[] = [];
  while (tunnels.length < 1000) tunnels.push(...(await atOnce(50, () => traffic.open())));
  await Promise.all(tunnels.map((tunnel) => tunnel.download(1 << 20)));
  return [proxy.peakBytes() / 1e6];
});

/** Peak MB while 2 GiB go to a reader that takes nothing for a second, and then far less than the origin offers. */
export const slowReader = workload("the slow stream", async (traffic, proxy) => {
  const tunnel = await traffic.open();
  const start = performance.now() + 1000;
  await tunnel.download(2 * GiB, () => {
    const aheadMs = start + traffic.bytes / SLOW_BYTES_PER_MS - performance.now();
    if (aheadMs > 0) setTimeout(() => tunnel.socket.resume(), aheadMs);
    return aheadMs <= 0;
  });
  return [proxy.peakBytes() / 1e6];
});
