import type { ProxyEntry } from "./protocol.js";
import type { Login } from "../../proxy/logins.js";

export function proxyUrlOf({ name, port, config, socks }: ProxyEntry): string {
  if (socks) return `socks5://${name}:${port}`;
  return `${config.tls ? "https" : "http"}://${name}:${port}`;
}

/** Percent-encoded, and in the place of any login that the URL has. */
export function withLogin(url: string, { user, password }: Login): string {
  const login = `${encodeURIComponent(user)}:${encodeURIComponent(password)}@`;
  return url.replace(/^(\w+:\/\/)?([^/]*@)?/, (_, scheme = "") => `${scheme}${login}`);
}
