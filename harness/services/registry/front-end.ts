import { request as httpRequest, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import type { LabRecord, Site } from "../protocol.js";
import type { RecordLog } from "../record-log.js";
import { distributionSocket } from "./distribution.js";
import { challengeFor, grantToken, tokenPath, type Answer } from "./login.js";

/** What a site knows of its lab. */
export interface SiteContext {
  labId: string;
  log: RecordLog;
  sites(): Site[];
}

const apiPath = /^\/v2\/((.+)\/(manifests|blobs|tags|referrers)\/[^/]+)$/;
/** Where redirects lead. Any site of the lab serves it, and with no login, as a CDN serves a signed URL. */
const redirectedPath = /^\/content\/([\d.]+\/.+\/(?:manifests|blobs)\/[^/]+)$/;

function answerItself(response: ServerResponse, record: LabRecord, { status, headers, json }: Answer): void {
  Object.assign(record, { answer: String(status), blocked: status >= 400 });
  response.writeHead(status, { ...headers, ...(json && { "content-type": "application/json" }) });
  response.end(json && JSON.stringify(json));
}

function passToRegistry(request: IncomingMessage, response: ServerResponse, record: LabRecord, path: string): void {
  const { method, headers } = request;
  const upstream = httpRequest({ socketPath: distributionSocket, method, path, headers }, (answer) => {
    const status = answer.statusCode ?? 502;
    Object.assign(record, { answer: String(status), blocked: status >= 400, until: Date.now() });
    response.writeHead(status, answer.headers);
    answer.on("data", (chunk: Buffer) => {
      Object.assign(record, { bytes: (record.bytes ?? 0) + chunk.length, until: Date.now() });
    });
    pipeline(answer, response, () => undefined);
  });
  // Anything that we answered here could pass for a failure that a scenario expects.
  upstream.on("error", (error) => {
    throw new Error(`The registry did not answer: ${error.message}`);
  });
  upstream.end();
}

/** Gives the front end's own answer, or the path to ask the real registry for. */
async function route(
  site: Site,
  { labId, sites }: SiteContext,
  request: IncomingMessage,
  url: URL,
): Promise<Answer | string> {
  if (url.pathname === tokenPath) return grantToken(request, url, sites());
  if (request.method !== "GET" && request.method !== "HEAD") return { status: 405 };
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

/** Records a site's requests, does its logins and redirects, and passes the rest to the real registry. */
export function frontEnd(site: Site, context: SiteContext): RequestListener {
  return (request, response) => {
    const url = URL.parse(request.url ?? "", "https://site") ?? new URL("https://site");
    const record = context.log.add({
      seenBy: "registry",
      sender: request.socket.remoteAddress ?? "",
      at: Date.now(),
      host: site.name,
      port: site.port,
      request: `${request.method} ${url.pathname}`,
      answer: "no answer",
      blocked: true,
    });
    route(site, context, request, url).then(
      (next) =>
        typeof next === "string"
          ? passToRegistry(request, response, record, next)
          : answerItself(response, record, next),
      // The client left while its form was being read.
      () => response.destroy(),
    );
  };
}
