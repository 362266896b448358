// The one reading of an error's words, for a customer's log and for the lab's own errors alike.
import { classifyFailure, type FailureKind } from "../../../evidence/failure-kinds.js";
import { failedDials } from "./clues.js";
import { failedToStart } from "./not-a-pull.js";
import { failedRequestIn } from "./subject.js";

export type Stage =
  "start-up" | "name-lookup" | "connect" | "proxy-tunnel" | "tls" | "token" | "manifest" | "layer" | "unpack" | "run";

export interface ParsedError {
  kind: FailureKind;
  /** Undefined where the words do not tell, as are the host and the route. */
  stage?: Stage;
  /** The host that was asked, also when it was the proxy on the way that failed. */
  host?: string;
  route?: "direct" | "proxy";
  /** The cause at the error's end, in words that hold across nodes and versions. */
  innermost: string;
  /** The URL of the request that failed. */
  url?: string;
  /** Where the failed request was to go: the registry, a mirror, or a host for tokens or layers. */
  target?: { host: string; port: number; plainHttp: boolean };
  /** The address that the node dialled in vain: the target's, or after `proxyconnect` the proxy's. */
  dialled?: string;
  dialledPort?: number;
  /** The name that did not resolve. */
  lookedUp?: string;
  /** The target was asked as a mirror of this registry. */
  mirrorOf?: string;
}

/** Only a proxy that is given as https:// is sent a TLS handshake. A plain one may ignore it, or hang up. */
const unansweredHandshake = /proxyconnect tcp: (net\/http: TLS handshake timeout|EOF)/;

/** A log has no record of the proxy's status, so the phrases that some proxies put in its place must tell. */
const phrases: [RegExp, FailureKind][] = [
  [unansweredHandshake, "proxy-not-tls"],
  [/(Head|Get) "?https:\S{1,999}: auth\w{0,12} ?(requir|fail)/i, "proxy-auth-required"],
  [/(Head|Get) "?https:\S{1,999}: (notresolvable|cannotconnect)/, "proxy-bad-gateway"],
];

export function failureKindIn(text: string): FailureKind {
  return phrases.find(([phrase]) => phrase.test(text))?.[1] ?? classifyFailure(text);
}

/** The first row that matches gives the stage: by the name of the kind, and else by the words. */
const stagesByKind: [RegExp, Stage][] = [
  [
    /^(dial-timeout|connection-refused|no-route-to-host|network-unreachable|address-unavailable|proxy-unreachable)$/,
    "connect",
  ],
  [/^proxy-/, "proxy-tunnel"],
  [/certificate|tls/, "tls"],
  [/^block-page$/, "manifest"],
  [/^(container-exists|exec-format-error)$/, "run"],
];
const stagesByWords: [RegExp, Stage][] = [
  [/failed to (extract|register|unpack|prepare|apply) |(applying|adding|unpacking) layer|processing tar/i, "unpack"],
  [/fetch \w+ token|(auth|bearer) token|credential|\/token\b/i, "token"],
  [/\/blobs\/|failed to copy|commit on ref|(reading|writing|fetching) blob|image configuration|\/ingest\b/i, "layer"],
  [/manifest|resolve (reference|image)|pinging|\/v[12]\/|pull access denied/i, "manifest"],
  [/OCI runtime|create (containerd |shim )?task/, "run"],
];

function stageOf(kind: FailureKind, message: string, lookedUp?: string): Stage | undefined {
  if (failedToStart(kind, message)) return "start-up";
  if (lookedUp) return "name-lookup";
  return (stagesByKind.find(([kinds]) => kinds.test(kind)) ??
    stagesByWords.find(([words]) => words.test(message)))?.[1];
}

function routeOf(kind: FailureKind, message: string): ParsedError["route"] {
  if (kind.startsWith("proxy-") || message.includes("proxyconnect")) return "proxy";
  return kind === "dns-failure" || failedDials.includes(kind) ? "direct" : undefined;
}

/** Each of these kinds is one error, which versions, runtimes and proxies put in words of their own. */
const wordsByKind: Partial<Record<FailureKind, string>> = {
  "dial-timeout": "i/o timeout",
  "proxy-denied": "refused by the proxy",
  "proxy-auth-required": "proxy authentication required",
  "proxy-bad-gateway": "bad gateway",
  "proxy-not-tls": "the proxy does not speak TLS",
  "proxy-wrong-protocol": "the proxy speaks another protocol",
  "registry-not-tls": "server gave HTTP response to HTTPS client",
  "registry-unauthorized": "unauthorized",
  "tls-handshake-failure": "handshake failure",
  "client-certificate-required": "client certificate required",
  "not-yet-valid-certificate": "certificate is not yet valid",
  "disk-full": "no space left on device",
  "wrong-platform": "no match for platform",
  "rate-limited": "too many requests",
  "block-page": "a web page in place of the image",
  "digest-mismatch": "unexpected digest",
  "connection-cut": "connection cut",
  "short-name": "short name did not resolve",
  "registry-blocked": "registry is blocked",
  "policy-rejected": "source image rejected",
};

/** Causes that other words may follow, each with the spellings of Go's versions and of the C library. */
const wordings: [RegExp, string][] = [
  [/no such host|Name or service not known|No address associated/i, "no such host"],
  [/server misbehaving|Temporary failure in name resolution|: Try again/i, "server misbehaving"],
  [/i\/o timeout|connection timed out/, "i/o timeout"],
  [/connection refused/, "connection refused"],
  [/no route to host/, "no route to host"],
  [/network is unreachable/, "network is unreachable"],
  [/TLS handshake timeout/, "TLS handshake timeout"],
  [/signed by unknown authority/, "certificate signed by unknown authority"],
  [/certificate has expired/, "certificate has expired"],
  [/IP SANs|certificate is (valid for|not valid for any)/, "certificate is for another name"],
  [/(manifest|name)[ _]unknown|: not found/i, "not found"],
];

/** Go wraps errors from the left, so the cause is last. What is quoted or numbered differs from node to node. */
function lastCause(message: string): string {
  const causes = message.split(": ").map((cause) =>
    cause
      .replace(/"[^"]*"?/g, "")
      .replace(/\S+/g, (word) => (/[\d/]/.test(word) ? "…" : word))
      .replace(/^[\s.,]+/, "")
      .trimEnd()
      .replace(/[.,]$/, ""),
  );
  return causes.findLast((cause) => /[a-z]{2}/i.test(cause)) ?? "";
}

/** The lab's records tell an error's `kind` better than its words, and a log's whole `entry` may name the host beside it. */
export function parseError(message: string, kind = failureKindIn(message), entry = message): ParsedError {
  const url = failedRequestIn(message, kind) ?? failedRequestIn(entry, kind);
  const request = URL.parse(url ?? "");
  const plainHttp = request?.protocol === "http:";
  // What stands before the request may be another host's error, and so may the attempt by plain HTTP after it.
  const [meant = ""] = message.split(/; Get "?http:/);
  const reason = meant.slice(Math.max(0, url ? meant.lastIndexOf(url) : 0));
  const [, v4, v6, port] = /dial tcp (?:([\d.]+)|\[([\da-f:]+)\])?:(\d+)/i.exec(reason) ?? [];
  const lookedUp = /dial tcp: lookup ([\w.-]+)/.exec(reason)?.[1]?.toLowerCase();
  return {
    kind,
    stage: stageOf(kind, message, lookedUp),
    host: request?.hostname,
    route: routeOf(kind, reason),
    innermost: wordsByKind[kind] ?? wordings.find(([words]) => words.test(reason))?.[1] ?? lastCause(reason),
    url,
    target: request
      ? { host: request.hostname, port: Number(request.port) || (plainHttp ? 80 : 443), plainHttp }
      : undefined,
    dialled: v4 ?? v6,
    dialledPort: port ? Number(port) : undefined,
    lookedUp,
    mirrorOf: request?.searchParams.get("ns") ?? undefined,
  };
}

/** The kubelet, its events and the runtime each wrap one error in other words, and all of them get the same identity. */
export function identityOf({ kind, host, lookedUp, dialledPort, route, innermost }: ParsedError): string {
  return JSON.stringify([kind, host, lookedUp, route === "proxy" && dialledPort, innermost]);
}
