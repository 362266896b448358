// What an error's words tell of the network. `explain` ranks causes by these, and `repro` picks networks.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import type { FailureKind } from "../../../evidence/failure-kinds.js";
import type { LoggedFailure } from "./logged-failure.js";

export interface LogClues {
  /** Where the failed request was to go: the registry, a mirror, or a host for tokens or layers. */
  target?: { host: string; port: number; plainHttp: boolean };
  /** The address that the node dialled in vain: the target's, or after `proxyconnect` the proxy's. */
  dialled?: string;
  /** The name that did not resolve. */
  lookedUp?: string;
  /** The target was asked as a mirror of this registry. */
  mirrorOf?: string;
}

/** A dial that the node makes by itself ends in any of these, by what the firewall does. */
export const failedDials: readonly FailureKind[] = [
  "dial-timeout",
  "connection-refused",
  "no-route-to-host",
  "network-unreachable",
];

/** A pull that misses the proxy ends in any of these, by what the firewall and the name server do. */
export const directFailures: readonly FailureKind[] = [...failedDials, "dns-failure"];

const publicRegistry =
  /(^|\.)(docker\.(io|com)|quay\.io|gcr\.io|k8s\.io|ghcr\.io|pkg\.dev|ecr\.aws|canonical\.com|redhat\.(io|com)|microsoft\.com|nvcr\.io|gitlab\.com|rancher\.(com|io)|suse\.com|elastic\.co|googleapis\.com|githubusercontent\.com|cloudflarestorage\.com|cloudfront\.net|fedoraproject\.org|opensuse\.org)$/;

/** One of the well-known hosts of public images. */
export function isPublicRegistry(host: string): boolean {
  return publicRegistry.test(host);
}

/** RFC 1918, CGNAT or ULA. The ranges for documentation stand for public ones. */
export function isPrivateAddress(text: string): boolean {
  return isIP(text) !== 0 && ["private", "carrierGradeNat", "uniqueLocal"].includes(ipaddr.process(text).range());
}

export function cluesIn({ message, url }: Pick<LoggedFailure, "message" | "url">): LogClues {
  const request = URL.parse(url ?? "");
  const plainHttp = request?.protocol === "http:";
  // What stands before the request may be another host's error.
  const reason = message.slice(Math.max(0, url ? message.lastIndexOf(url) : 0));
  const [, v4, v6] = /dial tcp (?:([\d.]+)|\[([\da-f:]+)\]):\d+/i.exec(reason) ?? [];
  return {
    target: request
      ? { host: request.hostname, port: Number(request.port) || (plainHttp ? 80 : 443), plainHttp }
      : undefined,
    dialled: v4 ?? v6,
    lookedUp: /lookup ([\w.-]+)/.exec(reason)?.[1]?.toLowerCase(),
    mirrorOf: request?.searchParams.get("ns") ?? undefined,
  };
}

/** The login schemes that a proxy offered, in lower case, if the log has its answer, as from `curl -v`. */
export function proxySchemesIn(log: string): string[] {
  const offers = [...log.matchAll(/Proxy-Authenticate: *(\w+)/gi)];
  return [...new Set(offers.map(([, scheme = ""]) => scheme.toLowerCase()))];
}
