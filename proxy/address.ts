import ipaddr from "ipaddr.js";
import { isIPv6 } from "node:net";
import { domainToASCII } from "node:url";

export interface Endpoint {
  host: string;
  port: number;
}

const MAX_HOST_LENGTH = 253;
const HOST_NAME = /^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$/;

/**
 * Gives every spelling of a host one form, so that none slips past a rule: lower case, punycode,
 * no trailing dot or brackets, and IPv4 as a dotted quad. Undefined when the text is not a host.
 */
export function parseHost(text: string): string | undefined {
  const bare = /^\[(.*)\]$/.exec(text)?.[1] ?? text;
  if (isIPv6(bare)) return !bare.includes("%") && ipaddr.isValid(bare) ? ipaddr.process(bare).toString() : undefined;
  // domainToASCII would drop or decode these, where we must refuse.
  if (/[\s/\\?#%:@]/.test(text)) return undefined;
  const name = domainToASCII(text).replace(/\.$/, "");
  return name.length <= MAX_HOST_LENGTH && HOST_NAME.test(name) ? name : undefined;
}

export function parsePort(text: string): number | undefined {
  const port = /^\d{1,5}$/.test(text) ? Number(text) : 0;
  return port >= 1 && port <= 65535 ? port : undefined;
}

/** Splits off a `:port`, checking neither part. An IPv6 address needs brackets to have one. */
export function splitPort(text: string): { host: string; port?: string } {
  const [, host, port] = /^(\[[^\]]*\]|[^:]*|[^/]*\/\d+):([^:]*)$/.exec(text) ?? [];
  return host === undefined ? { host: text } : { host, port };
}

export function formatEndpoint({ host, port }: Endpoint): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
