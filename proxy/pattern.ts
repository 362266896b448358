import ipaddr from "ipaddr.js";
import { isIP } from "node:net";
import { type Endpoint, parseHost, parsePort, splitPort } from "./address.js";

type Hosts =
  | { kind: "any" }
  | { kind: "host" | "subdomains" | "domain"; name: string }
  | { kind: "network"; address: string; bits: number };

export type Pattern = Hosts & { port?: number };

/** Where a request is going. `address` is what the host resolved to, once that is known. */
export interface Destination extends Endpoint {
  address?: string;
}

export function parsePattern(text: string): Pattern {
  if (typeof text !== "string") throw new Error("Bad proxy pattern: give a string, such as quay.io or *.quay.io.");
  if (text.includes("@")) {
    // Not quoted, since it may hold a password.
    throw new Error('Bad proxy pattern: it holds "@". Give the host alone, with no login or digest.');
  }
  const parts = splitPort(text);
  if (text.includes("://")) throw badPattern(text, "it is a URL, so drop the scheme and any path");
  const hosts = parseHosts(parts.host);
  if (!hosts) throw badPattern(text, "it is not a host, a wildcard or a network");
  if (parts.port === undefined) return hosts;
  const port = parsePort(parts.port);
  if (port === undefined) throw badPattern(text, "the port must be a number from 1 to 65535");
  return { ...hosts, port };
}

export function matches(pattern: Pattern, { host, port, address }: Destination): boolean {
  if (!coversPort(pattern, port)) return false;
  switch (pattern.kind) {
    case "any":
      return true;
    case "host":
      return host === pattern.name;
    case "subdomains":
      return host.endsWith(`.${pattern.name}`);
    case "domain":
      return host === pattern.name || host.endsWith(`.${pattern.name}`);
    case "network":
      return [host, address].some((text) => text !== undefined && inNetwork(text, pattern.address, pattern.bits));
  }
}

export function coversPort(pattern: Pattern, port: number): boolean {
  return pattern.port === undefined || pattern.port === port;
}

function inNetwork(text: string, base: string, bits: number): boolean {
  if (!isIP(text) || !ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  const network = ipaddr.parse(base);
  return address.kind() === network.kind() && address.match(network, bits);
}

function parseHosts(text: string): Hosts | undefined {
  if (text === "*") return { kind: "any" };
  const [, prefix, rest] = /^(\*?\.)(.*)$/.exec(text) ?? [];
  if (rest !== undefined) {
    const name = parseHost(rest);
    if (name === undefined || isIP(name)) return undefined;
    return { kind: prefix === "." ? "domain" : "subdomains", name };
  }
  const network = parseNetwork(text);
  if (network) return network;
  const name = parseHost(text);
  // Shorthand such as "10.1" is an address to a resolver, but in a rule it is surely a slip.
  return name === undefined || isIP(name) ? undefined : { kind: "host", name };
}

function parseNetwork(text: string): Hosts | undefined {
  const [, written = "", length] = /^([^/]*)(?:\/(\d{1,3}))?$/.exec(text.replace(/^\[(.*)\]/, "$1")) ?? [];
  const address = isIP(written) ? parseHost(written) : undefined;
  if (address === undefined) return undefined;
  const width = isIP(address) === 4 ? 32 : 128;
  const mappedPrefix = isIP(written) === isIP(address) ? 0 : 96;
  const bits = length === undefined ? width : Number(length) - mappedPrefix;
  return bits >= 0 && bits <= width ? { kind: "network", address, bits } : undefined;
}

function badPattern(text: string, reason: string): Error {
  return new Error(
    `Bad proxy pattern ${JSON.stringify(text)}: ${reason}. ` +
      "Write it like quay.io, *.quay.io, .quay.io, *, 10.0.0.1 or 10.0.0.0/8, with an optional :port.",
  );
}
