import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import type { Endpoint } from "../../proxy/address.js";
import { matchesWildcard } from "./wildcard.js";

function address(text: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  return isIP(text) && !text.includes("%") && ipaddr.isValid(text) ? ipaddr.process(text) : undefined;
}

/** Whether one entry of NO_PROXY covers a host, by Go's rules. */
export function noProxyMatches(entry: string, host: string, port: number | string): boolean {
  const pattern = entry.trim().toLowerCase();
  if (pattern === "*") return true;
  const name = host.toLowerCase().replace(/^\[(.*)\]$/, "$1");
  const ip = address(name);

  const [, base = "", bits] = /^([^/]+)\/(\d+)$/.exec(pattern) ?? [];
  const network = address(base);
  if (network) {
    const fits = Number(bits) <= (network.kind() === "ipv4" ? 32 : 128);
    return fits && ip?.kind() === network.kind() && ip.match(network, Number(bits));
  }

  const withPort = /^\[([^\]]*)\]:([^:]*)$/.exec(pattern) ?? /^([^:[\]]*):([^:]*)$/.exec(pattern);
  const wanted = withPort?.[1] ?? pattern;
  if (wanted === "" || (withPort?.[2] && withPort[2] !== String(port))) return false;
  const wantedIp = address(wanted);
  if (wantedIp || ip) return wantedIp?.toNormalizedString() === ip?.toNormalizedString();
  const suffix = wanted.replace(/^\*\./, ".");
  return suffix.startsWith(".") ? name.endsWith(suffix) : name === suffix || name.endsWith(`.${suffix}`);
}

/** The entries as Go reads them: only a comma separates. */
export function noProxyEntries(list: string): string[] {
  return list.split(",");
}

/** The entries as the author meant them, whatever stands between them. */
export function intendedEntries(list: string): string[] {
  return list
    .replace(/^\[|\]$/g, "")
    .split(/[,;|\s]+/)
    .filter(Boolean);
}

export function exempts(entries: readonly string[], { host, port }: Endpoint): boolean {
  return entries.some((entry) => noProxyMatches(entry, host, port));
}

export type NearMiss = "leading-dot" | "url" | "port" | "wildcard";

function matchesAsWildcard(pattern: string, host: string): boolean {
  return pattern.includes("*") && matchesWildcard(pattern, host);
}

/** Why an entry that was meant for this host does not match it in Go. Undefined if it was meant for another. */
export function nearMiss(entry: string, endpoint: Endpoint): NearMiss | undefined {
  const written = entry.toLowerCase();
  const withPort = written.replace(/^["']|["']$/g, "").replace(/^\w+:\/\/|\/\D*$/g, "");
  const name = withPort.replace(/:\d+$/, "");
  if (name === `.${endpoint.host}` || name === `*.${endpoint.host}`) return "leading-dot";
  if (exempts([name], endpoint)) return withPort === written ? "port" : "url";
  return matchesAsWildcard(name, endpoint.host) ? "wildcard" : undefined;
}
