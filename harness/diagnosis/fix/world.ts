// The part of a fix that lies with the network's owners. A lab that grants it cannot prove it.
import { parseReference } from "../../formats/image-reference.js";
import type { Remedy } from "../findings.js";
import { isPublicRegistry } from "../read/log/clues.js";
import { machineCauses } from "../facts/machine-causes.js";
import type { MachineFaults, Setup } from "../setup.js";
import type { FixStep } from "./step.js";
import { tablesWords } from "../causes/table/signs.js";

function ask(owner: Extract<FixStep, { do: "ask" }>["owner"], host: string, words: string): FixStep {
  return { do: "ask", owner, host, words, commands: [] };
}

function ofRegistries(before: Setup, after: Setup): FixStep[] {
  return Object.entries(before.network.registries ?? {}).flatMap(([name, was]) => {
    const now = after.network.registries?.[name] ?? {};
    return [
      was.down && !now.down && "start it, or to open its port to this node",
      was.lacksImage && !now.lacksImage && `serve the image as ${parseReference(before.image).repository}`,
      was.tls !== now.tls &&
        (was.tls === "expired" ? "renew its certificate" : "reissue its certificate with that name or address"),
    ].flatMap((what) => (what ? ask("registry", name, `Ask the owner of ${name} to ${what}.`) : []));
  });
}

function resolving(host: string): string {
  return isPublicRegistry(host)
    ? "Give the node a DNS server that resolves public hostnames, in /etc/resolv.conf or in the tool that manages that file."
    : `Check the hostname, and the DNS servers in the node's /etc/resolv.conf. Then add ${host} to DNS or to /etc/hosts.`;
}

function ofMachine({ network: was }: Setup, { network: now }: Setup): FixStep[] {
  return (Object.keys(machineCauses) as (keyof MachineFaults)[])
    .filter((fault) => was.machine?.[fault] && !now.machine?.[fault])
    .map((fault) => ask("machine", "", tablesWords(machineCauses[fault].code).fix));
}

export function worldSteps(before: Setup, after: Setup): FixStep[] {
  const [was, now] = [before.network, after.network];
  const { host, port } = parseReference(before.image);
  const proxy = `${was.proxy.host}:${was.proxy.port}`;
  const at = (name: string): string => `${name}:${name === host ? port : 443}`;
  const redirects = [was.tokenHost, was.cdnHost].filter((name) => name !== undefined);
  const further = redirects.length > 0 ? redirects : [host];
  const allowed = (now.allow ?? []).filter((name) => !was.allow?.includes(name));
  const resolved = was.unresolved.filter((name) => !now.unresolved.includes(name));
  return [
    // The search swaps a dropping firewall for a rejecting one, which is no part of the fix.
    was.egress === "open" || now.egress !== "open"
      ? []
      : further.map((name) => ask("firewall", name, `Ask the firewall's owner to let the node reach ${at(name)}.`)),
    was.proxy.down && !now.proxy.down ? ask("proxy", proxy, `Ask the owner of the proxy at ${proxy} to start it.`) : [],
    allowed.map((name) => ask("proxy", name, `Ask the proxy's owner to allow CONNECT to ${at(name)}.`)),
    resolved.map((name) => ask("dns", name, resolving(name))),
    ofRegistries(before, after),
    ofMachine(before, after),
  ].flat();
}

export function changesWorld(before: Setup, { setup }: Pick<Remedy, "setup">): boolean {
  return worldSteps(before, setup).length > 0;
}
