import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { listenForTlsKeys } from "../../../proxy/key-log.js";
import { ipv4Of } from "../families.js";
import type { RegistryApi } from "../protocol.js";
import { serveHarness } from "../rpc.js";
import { runProgram } from "../run-program.js";
import { RegistryLab } from "./lab.js";
import { startDistribution } from "./distribution.js";
import { saveArchive } from "./docker-save.js";
import { joinIpv6 } from "./ipv6.js";
import { copyPlainImage } from "./plain-images.js";
import { pushImage, pushOwnImage } from "./push.js";
import { layOutDebianMirror } from "./debian-mirror.js";
import { layOutSite } from "./site-folder.js";
import { buildBaseLayer, buildImage, type Native } from "./test-image.js";

// http-proxy calls util._extend, and the warning would stand in the report of any later failure of this container.
process.noDeprecation = true;

const labs = new Map<string, RegistryLab>();
let native: Native;

function labFor(id: string): RegistryLab {
  const lab = labs.get(id) ?? new RegistryLab(id);
  labs.set(id, lab);
  return lab;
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
    native = { architecture, baseLayer };
  },

  joinIpv6,

  openSite: (id, site) => labFor(id).change(site, { registry: site }),

  closeSite: (id, place) => labFor(id).change(place, { registry: undefined }),

  inspect: (id, inspection) => labFor(id).inspector.configure(inspection),

  lengthenChains: (id) => labFor(id).lengthenChains(),

  openWebSite: (id, site) => labFor(id).change(site, { web: site }),

  closeWebSite: (id, place) => labFor(id).change(place, { web: undefined }),

  layOutSite: (id, files, apt) => labFor(id).withSpool((spool) => layOutSite(spool, files, apt)),

  layOutDebianMirror: (id, pools) => labFor(id).withSpool((spool) => layOutDebianMirror(spool, pools)),

  appendToSpool: (id, name, piece) => labFor(id).withSpool((spool) => spool.append(name, Buffer.from(piece, "base64"))),

  readFromSpool: (id, name, start, bytes) =>
    labFor(id).withSpool(async (spool) => (await buffer(spool.read(name, start, bytes))).toString("base64")),

  publish: (id, hostAddress, request) =>
    labFor(id).withSpool(async (spool, closing) => {
      const repository = `${id}/${hostAddress}/${request.repository}`;
      const copied = await copyPlainImage(request, native, repository);
      return copied ?? pushImage(id, repository, request, await buildImage(request, native, spool, closing));
    }),

  publishOwn: (id, hostAddress, repository, tag, image) =>
    labFor(id).withSpool((spool) => pushOwnImage(id, `${id}/${hostAddress}/${repository}`, tag, image, spool)),

  archive: (id, reference, request) =>
    labFor(id).withSpool(async (spool, closing) => {
      const image = await buildImage(request, native, spool, closing);
      const name = randomUUID();
      return { name, bytes: await saveArchive(reference, image, spool.pathOf(name), closing) };
    }),

  records: (id, since) => labs.get(id)?.log.since(since) ?? [],

  keepTlsKeys(id) {
    labFor(id).tlsKeys = [];
    listenForTlsKeys((line, address) =>
      [...labs.values()].find((lab) => lab.listensOn(ipv4Of(address)))?.tlsKeys?.push(line),
    );
  },

  tlsKeys: (id) => labs.get(id)?.tlsKeys ?? [],

  async removeLab(id) {
    const lab = labs.get(id);
    labs.delete(id);
    await lab?.close();
  },
} satisfies RegistryApi);
