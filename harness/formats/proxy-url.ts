import { percentDecoded } from "./percent-decoded.js";
import type { Login } from "../../proxy/logins.js";
import { unquote } from "./text.js";

/** A proxy's URL as its author meant it. */
export interface ProxyUrl {
  /** In lower case. Empty if none is written. */
  scheme: string;
  host: string;
  port: number;
  login?: Login;
  /** The text before the `@`, as it stands. */
  loginText?: string;
}

const defaultPorts: Record<string, number> = { https: 443, socks5: 1080, socks5h: 1080 };
const schemes = /^(?:([a-z][a-z\d]*)(?::\/\/+|:\\\\|;\/\/)|(https?)(?::\/|:?\/\/))+/i;

/** Text with a % that starts no escape was never encoded, so all of it is literal. */
function decodeIfEncoded(text: string): string {
  return percentDecoded(text.replace(/%%(?=[\da-f]{2})/gi, "%")) ?? text;
}

function intendedLogin(text: string): Login {
  const [user = "", ...rest] = unquote(text).split(":");
  return {
    user: decodeIfEncoded(unquote(user).replace(/\\+/g, "\\")),
    password: decodeIfEncoded(unquote(rest.join(":")).replace(/\\([@#$!&])/g, "$1")),
  };
}

export function intendedUrl(value: string): ProxyUrl | undefined {
  const text = value.trim().replace(/^["'<\s]+/, "");
  const [prefix = "", scheme = "", mangledScheme = ""] = schemes.exec(text) ?? [];
  const at = text.lastIndexOf("@");
  const address = text.slice(Math.max(at + 1, prefix.length));
  const [, host, digits] = /^\s*(\[[\da-f:]+\]|[a-z\d][\w.-]*)(?::\s?(\d+))?(?=$|[/\s"'>,;#\\])/i.exec(address) ?? [];
  const meant = (scheme || mangledScheme).toLowerCase();
  const port = Number(digits ?? defaultPorts[meant] ?? 80);
  if (!host || port < 1 || port > 65535) return undefined;
  // A bare word, such as "none" or "true", is no address.
  if (!prefix && !digits && !host.includes(".")) return undefined;
  const url = { scheme: meant, host: host.toLowerCase(), port };
  if (at <= prefix.length) return url;
  const loginText = text.slice(prefix.length, at);
  return { ...url, loginText, login: intendedLogin(loginText) };
}

/** Whether Go accepts this text before a URL's last `@`. */
export function isValidLogin(loginText: string): boolean {
  return /^([\w\-.:~!$&'()*+,;=@]|%[\da-f]{2})*$/i.test(loginText);
}

/** The login of a URL that has been through no shell or unit, so that only its percent signs are not literal. */
export function literalLogin(loginText: string): Login {
  const [user = "", password = ""] = loginText.split(/:(.*)/s, 2).map((part) => percentDecoded(part) ?? part);
  return { user, password };
}

/** Whether Go finds the address in a value, whatever it makes of the login. */
export function hasValidAddress(value: string): boolean {
  const loginText = intendedUrl(value)?.loginText;
  const withoutLogin = loginText === undefined ? value : value.replace(`${loginText}@`, "");
  return /^((https?|socks5h?):\/\/)?[\w.-]+(:\d+)?(\/\S*)?$/i.test(withoutLogin);
}

export const isLoopback = (host: string): boolean => /^(localhost(\.|$)|127\.\d|0\.0\.0\.0$|\[::1?\]$)/.test(host);

const encode = (text: string): string =>
  encodeURIComponent(Buffer.from(text).toString()).replace(
    /['()]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );

export function formatUrl({ scheme, host, port, login }: ProxyUrl): string {
  const loginText = login ? `${encode(login.user)}:${encode(login.password)}@` : "";
  return `${scheme || "http"}://${loginText}${host}:${port}`;
}

/** A proxy that is really there. */
export interface ProxyServer {
  host: string;
  port: number;
  tls: boolean;
  socks?: boolean;
  login?: Login;
}

export function serverAt({ host, port, scheme, login }: ProxyUrl): ProxyServer {
  return {
    host,
    port,
    tls: scheme === "https",
    ...(scheme.startsWith("socks") && { socks: true }),
    ...(login && { login }),
  };
}

export function urlOf({ tls, socks, host, port, login }: ProxyServer): ProxyUrl {
  return { scheme: socks ? "socks5" : tls ? "https" : "http", host, port, login };
}

export const sameLogin = (a?: Login, b?: Login): boolean => a?.user === b?.user && a?.password === b?.password;

/** Whether a value means this proxy, with the login that it wants. */
export function meansProxy(value: string, proxy: ProxyServer): boolean {
  const url = intendedUrl(value);
  if (url?.host !== proxy.host.toLowerCase() || url.port !== proxy.port) return false;
  return (url.scheme || "http") === urlOf(proxy).scheme && (!proxy.login || sameLogin(url.login, proxy.login));
}
