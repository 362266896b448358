import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { parseGoUrl, type ProxyUrl } from "./go-url.js";

export type ProxyChoice =
  | { variable: string; url: ProxyUrl }
  | { direct: true; because: "unset" | "loopback" | "no-proxy" | "invalid"; entry?: string };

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

/** Go tries again with `http://` in front, which is how a mistyped URL comes to name the host "http". */
function parseProxy(value: string): ProxyUrl | undefined {
  const plain = parseGoUrl(value);
  return plain?.scheme && plain.host ? plain : (parseGoUrl(`http://${value}`) ?? plain);
}

/** The proxy that Go 1.16 and later choose. The older Go of containerd 1.4 also falls back to HTTP_PROXY for https. */
export function proxyFor(url: string, environment: Record<string, string>): ProxyChoice {
  const target = parseGoUrl(url);
  if (!target) return { direct: true, because: "invalid" };
  const firstSet = (name: string): string | undefined => [name.toUpperCase(), name].find((one) => environment[one]);
  const variable = firstSet(target.scheme === "https" ? "https_proxy" : "http_proxy");
  if (!variable) return { direct: true, because: "unset" };
  const proxy = parseProxy(environment[variable]!);
  if (!proxy) return { direct: true, because: "invalid" };
  if (target.host === "localhost" || address(target.host)?.range() === "loopback")
    return { direct: true, because: "loopback" };
  const exceptions = firstSet("no_proxy");
  const entries = exceptions ? environment[exceptions]!.split(",") : [];
  const entry = entries.find((one) => noProxyMatches(one, target.host, target.port));
  return entry ? { direct: true, because: "no-proxy", entry: entry.trim() } : { variable, url: proxy };
}
