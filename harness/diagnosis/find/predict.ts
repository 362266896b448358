// Where a pull would go and how it would end, by the fetcher's variables and the network. The lab tests hold the checks
// to the real programs, so this only has to be right where it predicts a failure.
import type { Endpoint } from "../../../proxy/address.js";
import type { FailureKind } from "../../evidence/failure-kinds.js";
import type { Step } from "../../evidence/results.js";
import { routeOf, type TrafficEvent } from "../../evidence/traffic.js";
import { parseGoUrl, proxyFor, type GoProxyUrl } from "../../formats/go-proxy.js";
import { hostOf, parseReference } from "../../formats/image-reference.js";
import { analysePull } from "../analysis/analysis.js";
import type { PullEvidence } from "../findings.js";
import { refusals } from "../networks/tunnel.js";
import { hasOnlySlips } from "../match/any-version.js";
import { isInTrustStore } from "../sanitize/destinations.js";
import { runtimeOf } from "../runtimes/index.js";
import { hasSigner, possibleSigners, type Network, type Setup } from "../setup.js";
import { inertCas } from "../causes/untrusted-ca.js";

/** A step that no lab made, in the form that the checks read. An event is a refusal by the proxy unless it says otherwise. */
export function stepOf(failure: Step["failure"], ...events: Partial<TrafficEvent>[]): Step {
  const usual = { seenBy: "proxy", from: "node", at: 0, host: "", port: 443, request: "SYN", answer: "" } as const;
  const traffic = events.map((event) => ({ ...usual, blocked: true, ...event }));
  const unnamed = { action: "", subject: "", node: "", message: "", seconds: 0, settings: [], journal: "" };
  return { ...unnamed, ok: !failure, failure, route: routeOf(traffic), traffic };
}

/** The proxy that the fetcher would use for a host. Undefined if it would go directly. */
export function proxyUsedFor(endpoint: Endpoint, evidence: PullEvidence): GoProxyUrl | undefined {
  const { proxy, noProxy } = analysePull(evidence, runtimeOf(evidence.setup).diagnosis);
  return proxyFor(endpoint, proxy?.value, noProxy?.value);
}

function stoppedDirectly(endpoint: Endpoint, name: string, network: Network): Step | undefined {
  const state = network.registries?.[name];
  if (network.unresolved.includes(endpoint.host)) return stepOf("dns-failure", { ...endpoint, seenBy: "dns" });
  const isOpen = network.egress === "open" || state?.internal || network.internal.map(hostOf).includes(endpoint.host);
  if (!isOpen) return stepOf("connection-refused", { ...endpoint, seenBy: "firewall" });
  return state?.down ? stepOf("connection-refused") : undefined;
}

function stoppedAtProxy(endpoint: Endpoint, url: GoProxyUrl, network: Network): Step | undefined {
  const { proxy, internal, allow, unresolved, refusal = "403" } = network;
  if (url.host.toLowerCase() !== proxy.host || url.port !== proxy.port || proxy.down || unresolved.includes(url.host))
    return stepOf("proxy-unreachable");
  if (url.scheme.startsWith("socks") !== Boolean(proxy.socks)) return stepOf("proxy-wrong-protocol");
  if ((url.scheme === "https") !== Boolean(proxy.tls)) return stepOf("proxy-not-tls");
  if (proxy.loginScheme || (proxy.login && (url.user !== proxy.login.user || url.password !== proxy.login.password)))
    return stepOf("proxy-auth-required", { ...endpoint, answer: "407" });
  const allows = (pattern: string): boolean => pattern.includes("*") || hostOf(pattern) === endpoint.host;
  if (!internal.map(hostOf).includes(endpoint.host) && (allow?.some(allows) ?? true)) return undefined;
  const kind = (Object.keys(refusals) as FailureKind[]).find((one) => refusals[one] === refusal);
  return stepOf(kind ?? "proxy-denied", { ...endpoint, answer: refusal });
}

/** Only the lab can tell whether a runtime honours a CA or a TLS exception, so one with no slip is taken to work. */
function stoppedByHost(name: string, setup: Setup): FailureKind | undefined {
  const { tls, lacksImage, lacksPlatform } = setup.network.registries?.[name] ?? {};
  const excepts = ({ content }: Setup["files"][number]): boolean =>
    /^[^#\n]*(skip_verify|insecure)(?!.*(false|\[\s*\]))/im.test(`${content}`) || content.includes(`http://${name}`);
  const isSlipped = hasOnlySlips(tls === "none" ? ["plain-http"] : ["skip-verify", "trust"], name, setup);
  const isExcepted = !isSlipped && setup.files.some((file) => file.role !== "stray" && excepts(file));
  const inert = inertCas(setup);
  const liveCas = possibleSigners(setup).filter((file) => !inert.includes(file));
  const hasLiveCa = liveCas.some(({ path }) => !isSlipped || isInTrustStore(path));
  if (!isExcepted && setup.clientArgs.length === 0) {
    if (tls === "none") return "registry-not-tls";
    if (tls === "expired" || tls === "not-yet-valid" || tls === "wrong-name") return `${tls}-certificate`;
    if (hasSigner(setup.network) && !hasLiveCa) return "untrusted-certificate";
  }
  if (lacksPlatform) return "wrong-platform";
  return lacksImage ? "not-found" : undefined;
}

/** The pull from the image's own registry, with no mirror. */
export function predictedPull(evidence: PullEvidence): Step {
  const { setup } = evidence;
  const { network } = setup;
  const image = parseReference(setup.image);
  for (const name of [image.registry, network.tokenHost, network.cdnHost].filter((one) => one !== undefined)) {
    const { host, port } = name === image.registry ? image : (parseGoUrl(`https://${name}`) ?? image);
    const url = proxyUsedFor({ host, port }, evidence);
    const stopped = url ? stoppedAtProxy({ host, port }, url, network) : stoppedDirectly({ host, port }, name, network);
    if (stopped) return stopped;
    const failure = stoppedByHost(name, setup);
    if (failure)
      return stepOf(failure, { host, port, seenBy: url ? "proxy" : "registry", answer: "200", blocked: false });
  }
  return stepOf(null);
}
