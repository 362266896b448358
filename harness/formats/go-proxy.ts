// How Go picks a proxy, which tells where a pull would go.

import type { Endpoint } from "../../proxy/address.js";
import { exempts, noProxyEntries } from "./no-proxy.js";

export interface GoProxyUrl {
  scheme: string;
  /** Without brackets. */
  host: string;
  /** The scheme's own if none is written. */
  port: number;
  /** With `%XX` resolved. */
  user?: string;
  password?: string;
}

const defaultPorts = new Map(Object.entries({ http: 80, https: 443, socks5: 1080, socks5h: 1080 }));
const badEscape = /%(?![\da-f]{2})/i;

function unescaped(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

/** Reads a URL as Go's net/url does, which is stricter than a browser. Undefined where Go gives an error. */
export function parseGoUrl(text: string): GoProxyUrl | undefined {
  const [address = "", ...fragment] = text.split("#");
  // eslint-disable-next-line no-control-regex
  if (/^:|[\x00-\x1f\x7f]/.test(address) || badEscape.test(fragment.join("#"))) return undefined;
  const [, written = "", authority = "", path = ""] =
    /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?]*))?([^?]*)/i.exec(address) ?? [];
  const scheme = written.toLowerCase();
  if (!scheme && /^[^/]*:/.test(path)) return undefined;
  if ((!scheme || path.startsWith("/")) && badEscape.test(path)) return undefined;

  const at = authority.lastIndexOf("@");
  const login = authority.slice(0, Math.max(at, 0));
  const place = authority.slice(at + 1);
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(login) || badEscape.test(login)) return undefined;
  if (/[ \\^`{|}]|%(?![89a-f][\da-f]|25)/i.test(place)) return undefined;
  const colon = place.lastIndexOf(":") > place.lastIndexOf("]") ? place.lastIndexOf(":") : place.length;
  const [host, port] = [place.slice(0, colon), place.slice(colon + 1)];
  if (/\D/.test(port) || (host.startsWith("[") && !host.endsWith("]"))) return undefined;

  const [user = "", ...password] = login.split(":");
  return {
    scheme,
    host: unescaped(host.replace(/^\[(.*)\]$/, "$1")),
    port: port ? Number(port) : (defaultPorts.get(scheme) ?? 0),
    ...(at >= 0 && { user: unescaped(user) }),
    ...(password.length > 0 && { password: unescaped(password.join(":")) }),
  };
}

/** Go tries again with `http://` in front, which is how a mistyped URL comes to name the host "http". */
function parseProxy(value: string): GoProxyUrl | undefined {
  const plain = parseGoUrl(value);
  return plain?.scheme && plain.host ? plain : (parseGoUrl(`http://${value}`) ?? plain);
}

/** The proxy that Go uses for a host, given the values of HTTPS_PROXY and NO_PROXY. It is undefined for a direct connection. */
export function proxyFor(target: Endpoint, proxy = "", noProxy = ""): GoProxyUrl | undefined {
  const isDirect = !proxy || /^(localhost$|127\.|::1$)/.test(target.host) || exempts(noProxyEntries(noProxy), target);
  return isDirect ? undefined : parseProxy(proxy);
}
