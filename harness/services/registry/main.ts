import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { RegistryApi } from "../protocol.js";
import { serveHarness } from "../rpc.js";
import { runProgram } from "../run-program.js";
import { RegistryCell } from "./cell.js";
import { startDistribution } from "./distribution.js";
import { saveArchive } from "./docker-save.js";
import { pushImage } from "./push.js";
import { buildBaseLayer, buildImage, type Platform } from "./test-image.js";

const cells = new Map<string, RegistryCell>();
let platform: Platform;

function cellFor(id: string): RegistryCell {
  const cell = cells.get(id) ?? new RegistryCell(id);
  cells.set(id, cell);
  return cell;
}

serveHarness({
  async start({ gateway, registry, subnet, hosts }, architecture) {
    const routes = [
      "address flush dev eth0",
      `address add ${registry}/32 dev eth0`,
      `route add ${gateway} dev eth0`,
      `route add ${subnet} via ${gateway}`,
      // Every address of this range is ours, so a new host needs no more than a listener.
      `route add local ${hosts} dev lo`,
    ];
    await writeFile("/etc/resolv.conf", `nameserver ${gateway}\n`);
    const [baseLayer] = await Promise.all([
      buildBaseLayer(),
      runProgram("ip", ["-batch", "-"], routes.join("\n")),
      startDistribution(),
    ]);
    platform = { architecture, baseLayer };
  },

  openSite: (id, site) => cellFor(id).open(site),

  appendToSpool: (id, name, piece) =>
    cellFor(id).withSpool((spool) => spool.append(name, Buffer.from(piece, "base64"))),

  readFromSpool: (id, name, start, bytes) =>
    cellFor(id).withSpool(async (spool) => (await buffer(spool.read(name, start, bytes))).toString("base64")),

  publish: (id, hostAddress, request) =>
    cellFor(id).withSpool(async (spool, closing) => {
      const image = await buildImage(request, platform, spool, closing);
      return pushImage(id, `${id}/${hostAddress}/${request.repository}`, request, image);
    }),

  archive: (id, reference, request) =>
    cellFor(id).withSpool(async (spool, closing) => {
      const image = await buildImage(request, platform, spool, closing);
      const name = randomUUID();
      return { name, bytes: await saveArchive(reference, image, spool.pathOf(name), closing) };
    }),

  records: (id, since) => cells.get(id)?.log.since(since) ?? [],

  async removeCell(id) {
    const cell = cells.get(id);
    cells.delete(id);
    await cell?.close();
  },
} satisfies RegistryApi);
