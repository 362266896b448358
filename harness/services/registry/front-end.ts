import { Agent, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { LabRecord, Listener, Site, WebSite } from "../protocol.js";
import type { LabRecordLog } from "../record-log.js";
import { distributionSocket } from "./distribution.js";
import { challengeFor, grantToken, tokenPath, type FrontEndAnswer } from "./login.js";
import { noteAnswer } from "./records.js";
import { relayRequest } from "./relay.js";
import { serveWebSite } from "./web-site.js";

/** What one address and port serves. With both, the registry has its own paths and the web site has the rest. */
export interface Served {
  registry?: Site;
  web?: WebSite;
}

/** What a site knows of its lab. */
export interface SiteContext {
  labId: string;
  log: LabRecordLog;
  sites(): Site[];
}

const apiPath = /^\/v2\/((.+)\/(manifests|blobs|tags|referrers)\/[^/]+)$/;
/** Where redirects lead. Any site of the lab serves it, and with no login, as a CDN serves a signed URL. */
const redirectedPath = /^\/content\/([\d.]+\/.+\/(?:manifests|blobs)\/[^/]+)$/;

/** Distribution never closes an idle connection, so a kept one cannot fail a request. */
const distributionAgent = new Agent({ keepAlive: true });

function answerItself(response: ServerResponse, record: LabRecord, { status, headers, json }: FrontEndAnswer): void {
  noteAnswer(record, status);
  response.writeHead(status, { ...headers, ...(json && { "content-type": "application/json" }) });
  response.end(json && JSON.stringify(json));
}

function passToRegistry(request: IncomingMessage, response: ServerResponse, record: LabRecord, path: string): void {
  relayRequest(request, response, record, {
    // The types of http-proxy lack socketPath.
    target: { socketPath: distributionSocket } as object,
    agent: distributionAgent,
    path,
    // Anything that we answered here could pass for a failure that a scenario expects.
    onFailure(error) {
      throw new Error(`The registry did not answer: ${error.message}`);
    },
  });
}

function isRegistryPath(path: string): boolean {
  return path === "/v2/" || path === tokenPath || apiPath.test(path) || redirectedPath.test(path);
}

/** Gives the front end's own answer, or the path to ask the real registry for. */
async function route(
  site: Site,
  { labId, sites }: SiteContext,
  request: IncomingMessage,
  url: URL,
): Promise<FrontEndAnswer | string> {
  if (url.pathname === tokenPath) return grantToken(request, url, sites());
  if (request.method !== "GET" && request.method !== "HEAD") return { status: 405 };
  // Distribution would hang up on a long body, which must not pass for its death.
  if (Number(request.headers["content-length"]) || request.headers["transfer-encoding"]) return { status: 400 };
  const redirected = redirectedPath.exec(url.pathname)?.[1];
  if (redirected) return `/v2/${labId}/${redirected}`;
  if (url.pathname === "/v2/") return challengeFor(site, request) ?? "/v2/";

  const [, rest, repository, kind] = apiPath.exec(url.pathname) ?? [];
  if (!rest) return { status: 404 };
  const elsewhere = kind === "blobs" || kind === "manifests" ? site.redirect?.[kind] : undefined;
  const redirect = elsewhere && {
    status: 307,
    headers: { location: `${elsewhere}/content/${site.contentOf}/${rest}` },
  };
  return challengeFor(site, request, repository) ?? (redirect || `/v2/${labId}/${site.contentOf}/${rest}`);
}

/** Records every request. For a registry it does the logins and redirects, and passes the rest to the real one. */
export function frontEnd({ name, port }: Listener, served: Served, context: SiteContext): RequestListener {
  return (request, response) => {
    const target = request.url ?? "";
    // Against a base, //a/b would name the host a.
    const url = URL.parse(target.startsWith("/") ? `https://site${target}` : target) ?? new URL("https://site");
    const record = context.log.add({
      seenBy: "registry",
      sender: request.socket.remoteAddress ?? "",
      at: Date.now(),
      host: name,
      port,
      request: `${request.method} ${url.pathname}`,
      answer: "no answer",
      blocked: true,
    });
    const { registry, web } = served;
    if (web && !(registry && isRegistryPath(url.pathname))) {
      return serveWebSite(web, url.pathname, request, response, record);
    }
    route(registry!, context, request, url).then(
      (next) =>
        typeof next === "string"
          ? passToRegistry(request, response, record, next)
          : answerItself(response, record, next),
      // The client left while its form was being read.
      () => response.destroy(),
    );
  };
}
