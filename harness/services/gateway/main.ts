import { readFile, writeFile } from "node:fs/promises";
import { freemem } from "node:os";
import type { AddressPlan, GatewayApi } from "../protocol.js";
import { serveHarness } from "../rpc.js";
import { runProgram } from "../run-program.js";
import { GatewayCell } from "./cell.js";
import { serveDns } from "./dns.js";
import { Firewall } from "./firewall.js";

const cells = new Map<string, GatewayCell>();
let addresses: AddressPlan;
const firewall = new Firewall(() => [...cells.values()].map(({ network }) => network));

async function setRoutes({ proxies, hosts, registry }: AddressPlan): Promise<void> {
  // With no default route, the gateway has no way to address anything outside the lab.
  const commands = ["route flush exact 0/0", `route add local ${proxies} dev lo`, `route add ${hosts} via ${registry}`];
  await runProgram("ip", ["-batch", "-"], commands.join("\n"));
}

serveHarness({
  async start(plan) {
    addresses = plan;
    await Promise.all([
      writeFile("/etc/resolv.conf", `nameserver ${plan.gateway}\n`),
      setRoutes(plan),
      firewall.install(plan),
      serveDns(plan.gateway, (sender, name, type) =>
        [...cells.values()].find((cell) => cell.owns(sender))?.lookUp(sender, name, type),
      ),
    ]);
  },

  async limits() {
    const inotifyInstances = Number(await readFile("/proc/sys/fs/inotify/max_user_instances", "utf8"));
    return { inotifyInstances, freeMemoryBytes: freemem() };
  },

  async updateCell(id, network) {
    const cell = cells.get(id) ?? new GatewayCell(network, addresses.gateway);
    cells.set(id, cell);
    await cell.update(network);
    await firewall.apply();
  },

  beginStep: async (id) => cells.get(id)?.beginStep() ?? Date.now(),

  async records(id, since) {
    const cell = cells.get(id);
    if (!cell) throw new Error(`The gateway knows no cell ${id}.`);
    // A dial of no host, such as a mistyped proxy, is not a route to the registry.
    const attempts = (await firewall.attempts()).filter(({ destination }) => destination !== addresses.nowhere);
    return cell.records(since, attempts);
  },

  faultHits: (id) => cells.get(id)?.faultHits() ?? {},

  async removeCell(id) {
    const cell = cells.get(id);
    cells.delete(id);
    await cell?.close();
    await firewall.forget(cell?.network.nodes.map(({ address }) => address) ?? []);
  },
} satisfies GatewayApi);
