// What a failed pull needed, with no runtime named.
import { authorityOf } from "../../formats/registry-address.js";
import type { PullAnalysis } from "../analysis/analysis.js";
import type { Need, Want } from "./spelling.js";

/** The `HOST[:PORT]` that asked for a login. */
export function challenger({ traffic, image }: PullAnalysis): string {
  const { host = image.host, port = image.port } =
    traffic.find(({ seenBy, answer }) => seenBy === "registry" && answer.startsWith("401")) ?? {};
  if (host === image.host && port === image.port && image.registry !== "docker.io") return image.registry;
  return port === 443 || port === 80 ? host : `${host}:${port}`;
}

/** The `HOST[:PORT]` of the request that failed. An error may list several, of which one failed at TLS. */
export function dialledHost({ evidence, image }: PullAnalysis): string {
  const message = evidence.pull?.message ?? "";
  const atTls = /https:\/\/([\w.:-]+)\/\S* (?:tls: |x509: |http: server gave|remote error)/.exec(message);
  return (atTls ?? /https?:\/\/([\w.:-]+)\//.exec(message))?.[1] ?? image.registry;
}

/** Docker, podman and CRI-O refuse a folder of certs.d that has one half of a client's pair, and they name that half. */
const halfOfPair = /missing (?:(key) \S+ for client certificate|client certificate \S+ for key) (\S+)\.(?:cert|key)\b/i;

/** A variable that was set, or that was lost on its way through systemd, has checks of its own. */
function routeWanted({ needed, proxy, noProxy, lost }: PullAnalysis): Want[] {
  if (!needed || lost.length > 0) return [];
  return needed === "NO_PROXY" ? (noProxy ? [] : ["bypass"]) : proxy ? [] : ["proxy"];
}

function wantsOf({ failure, setup }: PullAnalysis): Want[] {
  if (failure === "registry-not-tls") return ["plain-http"];
  if (failure === "client-certificate-required" || failure === "tls-handshake-failure") return ["client-cert"];
  if (failure === "registry-unauthorized") return setup.clientLogin ? [] : ["login"];
  // A registry's own CA is of no use against a decrypting proxy, nor against a wrong name or date.
  if (failure === "untrusted-certificate" && !setup.network.intercept) return ["trust", "skip-verify"];
  return failure?.endsWith("-certificate") ? ["skip-verify"] : [];
}

/** The needs of which any one, if met, would have changed the outcome. A mirror is one for any pull that used the network. */
export function needsOf(analysis: PullAnalysis): Need[] {
  const { evidence, image } = analysis;
  if (!evidence.pull) return [];
  const [, lacksKey, fileStem] = halfOfPair.exec(evidence.pull.message) ?? [];
  if (fileStem) return [{ want: lacksKey ? "trust" : "client-cert", host: dialledHost(analysis), fileStem }];
  const stated = [...wantsOf(analysis), ...routeWanted(analysis)].map((want) => ({
    want,
    host: want === "login" ? challenger(analysis) : dialledHost(analysis),
  }));
  const reachedNetwork = evidence.pull.route !== "none" || analysis.failure === "dns-failure";
  return reachedNetwork ? [...stated, { want: "mirror", host: image.registry }] : stated;
}

/** Whether the pull would have gone otherwise, had it used this address. */
export function wasMissed({ image, traffic, failure }: PullAnalysis, url: string): boolean {
  const isPlain = url.startsWith("http://");
  const [host, port = isPlain ? "80" : "443"] = authorityOf(url).toLowerCase().split(":");
  if (host !== image.host) return !traffic.some((event) => event.host === host);
  if (isPlain && failure === "registry-not-tls") return !traffic.some(({ request }) => request.includes(" /v2/"));
  const connections = traffic.filter((event) => event.host === host && event.port);
  return connections.length > 0 && !connections.some((event) => event.port === Number(port));
}
