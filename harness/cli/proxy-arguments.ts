import { isIP } from "node:net";
import { type Endpoint, parseHost, parsePort, splitPort } from "../../proxy/address.js";
import { checkConfig, type ProxyConfig } from "../../proxy/config.js";
import { messageOf, UsageError } from "../support/errors.js";

export interface ProxyArguments {
  listen: string;
  allow?: string[];
  learn?: boolean;
  parent?: string;
}

const loopback = "127.0.0.1";

export function listenAddress(text: string): Endpoint {
  const parts = /^\d+$/.test(text) ? { host: "", port: text } : splitPort(text);
  // Shorthand such as "0" means every interface to a resolver, and that must be asked for in full.
  const written = ["", "localhost"].includes(parts.host.toLowerCase())
    ? loopback
    : parts.host.replace(/^\[(.*)\]$/, "$1");
  const host = isIP(written) ? parseHost(written) : undefined;
  const port = parts.port === "0" ? 0 : parsePort(parts.port ?? "");
  if (host !== undefined && port !== undefined) return { host, port };
  throw new UsageError(
    "Cannot read --listen. Give a port up to 65535, or an IP address and a port: 3128, 127.0.0.1:3128 or [::1]:3128.",
  );
}

export function proxyConfig({ allow = [], learn, parent }: ProxyArguments): ProxyConfig {
  const config: ProxyConfig = {
    rules: (learn ? ["*"] : allow).map((pattern) => ({ action: "allow", pattern })),
    otherwise: "deny",
    parent: parent === undefined ? undefined : { url: parent },
  };
  try {
    checkConfig(config);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
  return config;
}
