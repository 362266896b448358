import { type Endpoint, formatEndpoint, parseHost, parsePort, splitPort } from "./address.js";

export interface RequestTarget extends Endpoint {
  /** The host and port as the client wrote them, for the Host header. */
  authority: string;
  /** The path and query, untouched: a proxy must not normalise them (RFC 9110, 7.7). */
  path: string;
}

/** Reads the `host:port` of a CONNECT. */
export function parseConnectTarget(text: string): Endpoint | undefined {
  return parseAuthority(text);
}

/** Reads the absolute `http://` URL of a plain request, dropping any login and fragment. */
export function parseHttpTarget(text: string): RequestTarget | undefined {
  const [, authority, rest] = /^http:\/\/(?:[^/?#]*@)?([^/?#]*)([^#]*)/i.exec(text) ?? [];
  if (authority === undefined || rest === undefined) return undefined;
  const endpoint = parseAuthority(authority, 80);
  return endpoint && { ...endpoint, authority, path: rest.startsWith("/") ? rest : `/${rest}` };
}

/** Reads a request inside a tunnel. Its Host must be the tunnel's, or it could reach a host that no rule judged. */
export function parseDecryptedTarget(
  path: string,
  hostHeader: string | undefined,
  tunnel: Endpoint,
): RequestTarget | undefined {
  const { host, port } = tunnel;
  const authority = hostHeader ?? formatEndpoint(tunnel);
  if (!path.startsWith("/") || parseAuthority(authority, port)?.host !== host) return undefined;
  return { host, port, authority, path: path.replace(/#.*/s, "") };
}

function parseAuthority(text: string, defaultPort?: number): Endpoint | undefined {
  const parts = splitPort(text);
  if (parts.host.includes(":") && !parts.host.startsWith("[")) return undefined;
  const host = parseHost(parts.host);
  const port = parts.port ? parsePort(parts.port) : defaultPort;
  return host === undefined || port === undefined ? undefined : { host, port };
}
