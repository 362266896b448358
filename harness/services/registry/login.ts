import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { Site } from "../protocol.js";
import type { Login } from "../../../proxy/logins.js";

/** What the front end answers by itself. */
export interface FrontEndAnswer {
  status: number;
  headers?: Record<string, string>;
  json?: object;
}

export const tokenPath = "/token";

const serviceOf = ({ name, port }: Site): string => `${name}:${port}`;

function basic({ user, password }: Login): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

function unauthorized(challenge?: string): FrontEndAnswer {
  const json = { errors: [{ code: "UNAUTHORIZED", message: "authentication required" }] };
  return { status: 401, headers: challenge ? { "www-authenticate": challenge } : {}, json };
}

/** The challenge for a request that lacks what the site wants, or undefined if it may pass. */
export function challengeFor(
  site: Site,
  { headers }: IncomingMessage,
  repository?: string,
): FrontEndAnswer | undefined {
  const { token, login } = site;
  if (token) {
    if (headers.authorization === `Bearer ${token.value}`) return undefined;
    const scope = repository ? `,scope="repository:${repository}:pull"` : "";
    return unauthorized(`Bearer realm="${token.serviceUrl}${tokenPath}",service="${serviceOf(site)}"${scope}`);
  }
  return !login || headers.authorization === basic(login) ? undefined : unauthorized('Basic realm="Registry"');
}

/** The token service of the registry API: a GET with a Basic login, or an OAuth password grant. */
export async function grantToken(request: IncomingMessage, url: URL, sites: readonly Site[]): Promise<FrontEndAnswer> {
  const isGrant = request.method === "POST";
  const form = isGrant ? new URLSearchParams(await text(request)) : url.searchParams;
  const { token, login } = sites.find((site) => serviceOf(site) === form.get("service")) ?? {};
  if (!token) return { status: 404 };

  const offered = isGrant
    ? basic({ user: form.get("username") ?? "", password: form.get("password") ?? "" })
    : request.headers.authorization;
  if (login && offered !== basic(login)) return unauthorized();
  return { status: 200, json: { token: token.value, access_token: token.value, expires_in: 300 } };
}
