import { request as httpRequest, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import type { LabRecord, Site } from "../protocol.js";
import type { RecordLog } from "../record-log.js";
import { distributionSocket } from "./distribution.js";

const repositoryPath = /^\/v2\/(.+\/(?:manifests|blobs|tags|referrers)\/[^/]+)$/;

function answerItself(response: ServerResponse, record: LabRecord, status: number): void {
  Object.assign(record, { answer: String(status), blocked: status >= 400 });
  response.writeHead(status).end();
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

/** Records a site's requests, and passes them to the real registry under the site's own prefix. */
export function frontEnd({ name, port }: Site, prefix: string, log: RecordLog): RequestListener {
  return (request, response) => {
    const path = URL.parse(request.url ?? "", "https://site")?.pathname ?? "";
    const record = log.add({
      seenBy: "registry",
      sender: request.socket.remoteAddress ?? "",
      at: Date.now(),
      host: name,
      port,
      request: `${request.method} ${path}`,
      answer: "no answer",
      blocked: true,
    });
    const inRepository = repositoryPath.exec(path)?.[1];
    if (request.method !== "GET" && request.method !== "HEAD") answerItself(response, record, 405);
    else if (inRepository) passToRegistry(request, response, record, `/v2/${prefix}/${inRepository}`);
    else if (path === "/v2/") passToRegistry(request, response, record, path);
    else answerItself(response, record, 404);
  };
}
