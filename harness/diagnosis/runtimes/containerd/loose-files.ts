// Where a file of containerd's belongs, when it was sent without its path.
import { posix } from "node:path";
import type { FileOnNode } from "../../../formats/node-file.js";
import { parseAddress } from "../../../formats/registry-address.js";
import { localDropInFolder } from "../../../formats/systemd/load-order.js";
import { readDirectives } from "../../../formats/systemd/unit-file.js";
import { decodeText, plainText } from "../../../formats/text.js";
import { pairAt, scalarsOf } from "../../../formats/toml.js";
import type { LooseKind } from "../../loose-kind.js";
import { configPath, containerdService, hostsFolder } from "../../../runtimes/containerd/paths.js";

export const dropInFolder = localDropInFolder(containerdService.unit);

/** An odd encoding or a curly quote may be the fault, and does not change where the file belongs. */
function asMeant(content: Buffer): Buffer {
  return Buffer.from(plainText(decodeText(content.subarray(0, 2 ** 19))).replace(/\r\n?/g, "\n"));
}

/** The place that a file's name, or the folders above it, give away. */
export function placeByName(folder: string, name: string): string | undefined {
  const [registry, above] = folder.split("/").reverse();
  return above === "certs.d" && /\.(toml|crt)$/.test(name) ? `${hostsFolder}/${registry}/${name}` : undefined;
}

/** A whole unit that starts another program keeps its own name. Anything less is taken for a drop-in, of `usualUnit` unless it names another service. */
export function placeOfUnitFile(content: Buffer, stem: string, usualUnit: string): string {
  const directives = readDirectives(asMeant(content));
  const starts = directives.filter(({ key }) => key === "ExecStart").map(({ value }) => value);
  const isWhole = directives.some(({ section }) => section === "Unit") && starts.length > 0 && !starts.includes("");
  const runs = (program: string): boolean => starts.some((start) => posix.basename(start.split(/\s/)[0]!) === program);
  const named = /containerd/i.test(stem) ? "containerd" : /\b(docker|crio|kubelet)\b/.exec(stem)?.[0];
  const role = /\s["']?agent\b/.test(starts.join()) ? "agent" : "server";
  if (isWhole && runs("k3s")) return `/etc/systemd/system/${role === "agent" ? "k3s-agent" : "k3s"}.service`;
  if (isWhole && runs("rke2")) return `/etc/systemd/system/rke2-${role}.service`;
  const service = runs("containerd") ? "containerd" : runs("dockerd") ? "docker" : named;
  if (isWhole) return `/etc/systemd/system/${service ?? stem}.service`;
  return `${localDropInFolder(service ? `${service}.service` : usualUnit)}/${stem}.conf`;
}

/** Places a hosts.toml by its `server`, or else by a folder that is named like a registry. */
function placeOfHostsFile({ path, content }: FileOnNode): string | undefined {
  const pair = pairAt({ path, content: asMeant(content) }, ["server"]);
  const server = pair && scalarsOf(pair.value)[0]?.text;
  const folder = posix.basename(posix.dirname(path));
  const host = server && parseAddress(server)?.host;
  const named = /^(_default|[a-z\d-]+(\.[a-z]+)+(:\d+)?)$/.test(folder) ? folder : undefined;
  const registry = host ? host.replace(/^(registry-1|index)\.docker\.io$/, "docker.io") : named;
  return registry && `${hostsFolder}/${registry}/hosts.toml`;
}

/** For proxy variables that nothing else places. */
export function placeOfEnvironmentFile(name: string): string {
  return `${posix.dirname(configPath)}/${name.replace(/\.env$/, "")}.env`;
}

export const looseKinds: LooseKind[] = [
  {
    role: "containerd-config",
    likelyName: /^config\.toml$/,
    sign: /^(\[plugins[.\]]|\[grpc\]|version\s*=\s*\d\s*(#|$)|(imports|disabled_plugins)\s*=)/,
    place: () => configPath,
  },
  { role: "hosts-toml", sign: /^(\[\s*host\.|server\s*=\s*["'“])/, place: placeOfHostsFile },
  { role: "environment-file", likelyName: /^containerd$/, place: () => "/etc/default/containerd" },
];
