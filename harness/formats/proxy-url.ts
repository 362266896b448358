import { percentDecoded } from "./percent-decoded.js";
import type { Login } from "../services/protocol.js";
import { unquote } from "./text.js";
import type { AssumedProxy } from "../repro/setup.js";

/** A proxy's URL as its author meant it. */
export interface MeantUrl {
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

function loginMeant(text: string): Login {
  const [user = "", ...rest] = unquote(text).split(":");
  return {
    user: decodeIfEncoded(unquote(user).replace(/\\+/g, "\\")),
    password: decodeIfEncoded(unquote(rest.join(":")).replace(/\\([@#$!&])/g, "$1")),
  };
}

export function urlMeant(value: string): MeantUrl | undefined {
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
  return { ...url, loginText, login: loginMeant(loginText) };
}

export const isLoopback = (host: string): boolean => /^(localhost(\.|$)|127\.\d|0\.0\.0\.0$|\[::1?\]$)/.test(host);

const encode = (text: string): string =>
  encodeURIComponent(Buffer.from(text).toString()).replace(
    /['()]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );

export function formatUrl({ scheme, host, port, login }: MeantUrl): string {
  const loginText = login ? `${encode(login.user)}:${encode(login.password)}@` : "";
  return `${scheme || "http"}://${loginText}${host}:${port}`;
}

export function urlOf({ tls, host, port, login }: AssumedProxy): MeantUrl {
  return { scheme: tls ? "https" : "http", host, port, login };
}

export const sameLogin = (a?: Login, b?: Login): boolean => a?.user === b?.user && a?.password === b?.password;

/** Whether a value means this proxy, with the login that it wants. */
export function meansProxy(value: string, proxy: AssumedProxy): boolean {
  const url = urlMeant(value);
  if (url?.host !== proxy.host.toLowerCase() || url.port !== proxy.port) return false;
  return (url.scheme || "http") === urlOf(proxy).scheme && (!proxy.login || sameLogin(url.login, proxy.login));
}
