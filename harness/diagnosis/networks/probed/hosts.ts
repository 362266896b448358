// Sorts the probe's requests by host, and says what each host did by each route.
import { isPrivateAddress, isPublicRegistry } from "../../read/log/index.js";
import { hostOf, parseReference, parseRegistry } from "../../../formats/image-reference.js";
import type { Probe, ProbeRequest } from "../../probe.js";
import type { Cause } from "../../findings.js";
import type { Setup } from "../../setup.js";
import { insideName } from "../evidence.js";

export interface SeenCertificate {
  issuer: string;
  /** What the node's trust store makes of the certificate. */
  trust: Probe["certificate"][number]["trust"];
  /** The packed CAs that signed it, each with what else a client would object to. */
  signers: Probe["ca"];
  /** No public CA signed it. */
  isPrivate: boolean;
  /** What a client that trusts its signer would still object to. */
  flaw?: "expired" | "not-yet-valid" | "wrong-name";
  store?: string;
}

export interface Reach {
  /** The first request that the host itself answered, or else the first that was made. */
  request: ProbeRequest;
  answered: boolean;
  /** The request at which the probe got no further on this host. */
  last: ProbeRequest;
  certificate?: SeenCertificate;
}

export interface ProbedHost {
  /** `HOST[:PORT]`, for a registry as an image's name has it. */
  name: string;
  host: string;
  role: "registry" | "mirror" | "token" | "cdn";
  /** The registry or mirror that sent the probe there, or else itself. */
  of: string;
  /** Undefined where the probe did not ask by that route. */
  direct?: Reach;
  proxy?: Reach;
  /** Its address is private, or its name is one that no public DNS has. */
  isInside: boolean;
}

function certificateOf(probe: Probe, { route, origin }: ProbeRequest): SeenCertificate | undefined {
  const isIts = (record: { route: string; origin: string }): boolean =>
    record.route === route && record.origin === origin;
  const seen = probe.certificate.find(isIts);
  const signers = probe.ca.filter((ca) => isIts(ca) && !["untrusted", "no-cas", "unknown"].includes(ca.trust));
  const flaw = [seen, ...signers]
    .map((one) => one?.trust)
    .find((trust) => trust === "expired" || trust === "not-yet-valid" || trust === "wrong-name");
  return seen && { ...seen, signers, flaw, isPrivate: seen.trust === "untrusted" || signers.length > 0 };
}

/** A proxy or a filter can answer in the host's place, over plain HTTP or in a tunnel that it decrypts. */
function isHostsOwn(probe: Probe, request: ProbeRequest): boolean {
  const { status, page, route, origin, trouble } = request;
  if (trouble === "client-certificate") return true;
  // A server that speaks TLS answers plain HTTP with 400.
  if (status === 0 || (status === 400 && origin.startsWith("http:"))) return false;
  if (status === 401 || (status >= 300 && status < 400)) return true;
  if (page) return false;
  if (status < 300 || status === 404) return true;
  return route === "direct" || (origin.startsWith("https:") && !certificateOf(probe, request)?.isPrivate);
}

function reachOf(probe: Probe, requests: ProbeRequest[], route: ProbeRequest["route"]): Reach | undefined {
  const tried = requests.filter((request) => request.route === route);
  const answer = tried.find((request) => isHostsOwn(probe, request));
  const request = answer ?? tried[0];
  if (!request) return undefined;
  const last = answer ? tried.at(-1)! : request;
  return { request, last, answered: answer !== undefined, certificate: certificateOf(probe, request) };
}

export function probedHosts(probe: Probe): ProbedHost[] {
  const image = parseReference(probe.image);
  const hosts = new Map<string, Pick<ProbedHost, "name" | "host" | "role" | "of"> & { requests: ProbeRequest[] }>();
  for (const request of probe.request) {
    const [url, asked] = [new URL(request.origin), parseRegistry(request.of)];
    const isRegistry = asked.host === image.host && asked.port === image.port;
    const of = isRegistry ? image.registry : request.of;
    const isSentOn = /^token|redirect$/.test(request.step) && url.host !== new URL(`https://${request.of}`).host;
    const name = isSentOn ? url.host : of;
    const role = isSentOn ? (request.step === "token" ? "token" : "cdn") : isRegistry ? "registry" : "mirror";
    if (!hosts.has(name)) hosts.set(name, { name, host: url.hostname, role, of, requests: [] });
    hosts.get(name)!.requests.push(request);
  }
  return [...hosts.values()].map(({ requests, ...identity }) => {
    const { host } = identity;
    const addresses = [host, ...(probe.name.find((name) => name.host === host)?.addresses ?? [])];
    return {
      ...identity,
      direct: reachOf(probe, requests, "direct"),
      proxy: reachOf(probe, requests, "proxy"),
      isInside: !isPublicRegistry(host) && (insideName.test(host) || addresses.some(isPrivateAddress)),
    };
  });
}

/** What the probe met by the first route on which the host itself answered. */
export function answeredReach({ direct, proxy }: ProbedHost): Reach | undefined {
  return [direct, proxy].find((reach) => reach?.answered);
}

/** What went wrong with a body that had begun to arrive. */
export function damageTo({ body, bytes }: ProbeRequest): string | undefined {
  if (body === "altered") return "its bytes do not match its digest";
  if (body === "stalled") return `the download stalls after ${bytes} bytes`;
  return body === "cut" ? `the download is cut off after ${bytes} bytes` : undefined;
}

export function bringsLayer(request: ProbeRequest): boolean {
  const { step, status, page } = request;
  return step.startsWith("blob") && status >= 200 && status < 300 && !page && !damageTo(request);
}

/** Whether the probe got a layer of the image from this registry or mirror. */
export function servesImage({ request }: Probe, host: string): boolean {
  return request.some((one) => hostOf(one.of) === host && bringsLayer(one));
}

/** The first line of the node's files that names a mirror. */
export function lineNaming({ files }: Setup, mirror: string): Pick<Cause, "file" | "line"> {
  const namesIt = (line: string): boolean =>
    line
      .replace(/#.*/, "")
      .split(/[\s"'/]/)
      .includes(mirror);
  for (const { path, content, role } of files) {
    const at = role === "etc-hosts" ? -1 : `${content}`.split("\n").findIndex(namesIt);
    if (at >= 0) return { file: path, line: at + 1 };
  }
  return { file: null, line: null };
}

const troubles: Record<string, string> = {
  refused: "the connection is refused",
  dropped: "the connection times out",
  "no-route": "there is no route to it",
  "no-name": "its name does not resolve",
  silent: "no answer comes",
  "no-handshake": "the connection opens, and the TLS handshake stalls",
  "client-certificate": "it demands a client certificate",
  "not-tls": "the answer is not TLS",
  "no-time": "the probe ran out of time",
  "proxy-refused": "it is not allowed",
  "proxy-failed": "it cannot be reached",
};

export function troubleInWords(trouble: string): string {
  return troubles[trouble] ?? `curl fails (${trouble})`;
}

function reachInWords({ request: { origin, status, tunnel, page, trouble }, answered }: Reach): string {
  if (answered && trouble === "none") return `it answers${origin.startsWith("http:") ? " in plain HTTP" : ""}`;
  if (trouble === "none") return `${page ? "a web page comes with" : "the answer is"} status ${status}`;
  return tunnel > 200 ? `the tunnel is refused with ${tunnel}` : troubleInWords(trouble);
}

export function hostInWords({ name, role, of, direct, proxy }: ProbedHost): string {
  const roles = {
    registry: name,
    mirror: `the mirror ${name}`,
    token: `${name}, where ${of} sends clients for a token`,
    cdn: `${name}, where ${of} redirects downloads`,
  };
  const ways = [direct && `directly ${reachInWords(direct)}`, proxy && `through the proxy ${reachInWords(proxy)}`];
  return `The probe tried ${roles[role]}: ${ways.filter(Boolean).join(", and ")}.`;
}
