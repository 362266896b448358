// What a failed step of the probe shows, as one table. Where the lab can build the network, the checks name the cause instead.
import type { CauseCode } from "../causes/table/index.js";
import { secondsAhead, clocksInWords, day } from "../networks/probed/certificates.js";
import {
  bringsLayer,
  damageTo,
  probedHosts,
  troubleInWords,
  type ProbedHost,
  type Reach,
} from "../networks/probed/hosts.js";
import type { Probe } from "../probe.js";

/** One host, as the probe met it by one route. */
interface HostMet extends Reach, Pick<ProbedHost, "name" | "role" | "of"> {
  probe: Probe;
}

export interface ProbeSign {
  code: CauseCode;
  /** It matches the kind and the words of an error that the node's own pull would give for the same reason. */
  error: RegExp;
  /** The explanation, if the probe met this. */
  says: (met: HostMet) => string | false | undefined;
  /** The probe got as far as the layer. No network that the lab builds from a probe has such a fault. */
  atLayer?: true;
  /** No runtime gets past it, so it is seen even without the node's own error. */
  isCertain?: true;
}

const badBytes = /digest-mismatch|flate: |gzip: |zstd: |invalid tar|checksum|verification failed/;
const failedDial = /refused|timeout|no-route|unreachable|unavailable|dns-failure/;

const way = ({ last }: HostMet): string => (last.route === "proxy" ? "through the proxy" : "directly");
const isLayer = ({ last }: HostMet): boolean => last.step.startsWith("blob");
const layerFrom = (met: HostMet): string =>
  `The node gets the manifest, and then asks ${met.name} for a layer ${way(met)}`;
const certificateOf = ({ name }: HostMet): string => `The certificate that the node receives for ${name}`;
const isUnreached = ({ answered, last }: HostMet): boolean =>
  !answered && /^(refused|dropped|no-route|no-name)$/.test(last.trouble);

/** In the order of a pull's steps, so the first that matches is the first that failed. */
const probeSigns: readonly ProbeSign[] = [
  {
    code: "ipv6-unreachable",
    error: failedDial,
    says: (met) =>
      met.last.trouble === "no-route" &&
      met.last.family?.join() === "6" &&
      `The node finds only an IPv6 address for ${met.name}, and has no route to it.`,
  },
  {
    code: "mirror-down",
    error: failedDial,
    says: (met) =>
      met.role === "mirror" &&
      isUnreached(met) &&
      `The pull is sent to ${met.name}, and ${troubleInWords(met.last.trouble)}.`,
  },
  {
    code: "registry-down",
    error: /connection-refused/,
    says: ({ role, name, last }) =>
      role === "registry" && last.route === "direct" && last.trouble === "refused" && `${name} refuses connections.`,
  },
  {
    code: "firewall-allow-list",
    error: failedDial,
    says: (met) =>
      met.name !== met.of &&
      isUnreached(met) &&
      `${met.of} sends clients to ${met.name}, and ${troubleInWords(met.last.trouble)}.`,
  },
  ...(["token", "cdn"] as const).map((sentTo): ProbeSign => ({
    code: sentTo === "token" ? "token-host-not-allowed" : "cdn-not-allowed",
    error: /proxy-|Forbidden/,
    says: ({ role, of, name, answered, last }) =>
      role === sentTo &&
      !answered &&
      (last.trouble === "proxy-refused" || (last.route === "proxy" && last.status === 403)) &&
      `${of} sends clients to ${name}, which the proxy refuses.`,
  })),
  {
    code: "packets-lost",
    error: /tls-timeout/,
    says: (met) =>
      met.last.trouble === "no-handshake" &&
      `The node connects to ${met.name} ${way(met)}, and then the TLS handshake stalls. Large packets are lost on the way, as with too large an MTU, or a filter holds them back.`,
  },
  {
    code: "trust-store-empty",
    error: /untrusted-certificate/,
    says: ({ certificate }) =>
      certificate?.trust === "no-cas" &&
      "The node's bundle of CA certificates is missing, empty or damaged, so it cannot check any certificate.",
  },
  {
    code: "clock-behind",
    error: /not-yet-valid/,
    says: (met) =>
      met.certificate?.flaw === "not-yet-valid" &&
      `${certificateOf(met)} is not valid yet.${clocksInWords(met.request)}`,
  },
  {
    code: "clock-ahead",
    error: /expired-certificate/,
    says: (met) =>
      met.certificate?.flaw === "expired" &&
      secondsAhead(met.request) > day &&
      `${certificateOf(met)} has expired by the node's clock, which is ahead.${clocksInWords(met.request)}`,
  },
  {
    code: "certificate-expired",
    error: /expired-certificate/,
    says: (met) =>
      met.certificate?.flaw === "expired" && `${certificateOf(met)} has expired.${clocksInWords(met.request)}`,
  },
  {
    code: "certificate-name",
    error: /wrong-name-certificate/,
    says: (met) => met.certificate?.flaw === "wrong-name" && `${certificateOf(met)} is for another name.`,
  },
  {
    code: "ca-missing",
    error: /untrusted-certificate/,
    says: (met) =>
      met.certificate?.trust === "untrusted" &&
      met.certificate.signers.length === 0 &&
      `${certificateOf(met)} is from "${met.certificate.issuer}". The node's trust store lacks that CA certificate.`,
  },
  {
    code: "client-certificate",
    error: /client-certificate-required|tls-handshake-failure/,
    says: ({ name, last }) => last.trouble === "client-certificate" && `${name} requires a client certificate.`,
  },
  {
    code: "wrong-platform",
    error: /wrong-platform/,
    says: ({ probe, last }) => {
      const lack = probe["no-platform"].find(({ of }) => of === last.of);
      return lack && `The image is for ${lack.offered.join(", ")}, and this node is ${lack.wanted}.`;
    },
  },
  {
    code: "rate-limited",
    error: /rate-limited/,
    says: (met) => met.last.status === 429 && `Asked ${way(met)}, ${met.name} answers 429: too many requests.`,
  },
  {
    code: "access-denied",
    error: /\b(40[13]|451)\b|Forbidden|(?<!permission )denied/,
    atLayer: true,
    says: (met) =>
      isLayer(met) &&
      [403, 451].includes(met.last.status) &&
      `${layerFrom(met)}: it is refused with status ${met.last.status}, by that host or by a download rule on the way.`,
  },
  {
    code: "web-page",
    error: new RegExp(`${badBytes.source}|block-page|connection-cut|unexpected commit size|size mismatch`),
    atLayer: true,
    says: (met) =>
      isLayer(met) &&
      met.last.page &&
      met.last.status < 300 &&
      `${layerFrom(met)}: a web page comes in its place, such as a content scanner's block page.`,
  },
  {
    code: "content-altered",
    error: badBytes,
    atLayer: true,
    isCertain: true,
    says: (met) =>
      met.last.body === "altered" &&
      `${layerFrom(met)}: ${damageTo(met.last)}. A content scanner alters it, or the server's copy is damaged.`,
  },
  {
    code: "connection-cut",
    error: /connection-cut/,
    atLayer: true,
    says: (met) => isLayer(met) && met.last.body === "cut" && `${layerFrom(met)}: ${damageTo(met.last)}.`,
  },
  {
    code: "download-stalled",
    error: /stalled|pull-canceled|(client|response)-timeout/,
    atLayer: true,
    says: (met) =>
      isLayer(met) &&
      (met.last.body === "stalled" || met.last.trouble === "silent") &&
      `${layerFrom(met)}: ${damageTo(met.last) ?? "no answer comes"}. A content scanner holds it back, or large packets are lost, as with too large an MTU.`,
  },
  {
    code: "registry-error",
    error: /\b50[0-4]\b/,
    says: (met) =>
      met.last.status >= 500 && `Asked ${way(met)} for the image, ${met.name} answers with status ${met.last.status}.`,
  },
  {
    code: "web-page",
    error: /block-page/,
    says: (met) =>
      met.last.page && met.last.status < 300 && `Asked ${way(met)} for the image, ${met.name} answers with a web page.`,
  },
  {
    code: "access-denied",
    error: /Forbidden/,
    says: (met) =>
      met.last.page &&
      met.last.status === 403 &&
      `Asked ${way(met)}, ${met.name} answers 403 with a web page, as a filter does.`,
  },
  {
    code: "connection-cut",
    error: /connection-cut/,
    says: (met) =>
      /^curl-(35|5[256])$/.test(met.last.trouble) &&
      `The connection to ${met.name} ${way(met)} is closed before any answer.`,
  },
];

/** What the probe met at one host by one route, in the order of a pull's steps. */
export function signsAt(probed: ProbedHost, reach: Reach, probe: Probe): (ProbeSign & { explanation: string })[] {
  return probeSigns.flatMap((sign) => {
    const explanation = sign.says({ ...probed, ...reach, probe });
    return explanation ? { ...sign, explanation } : [];
  });
}

/** Whether the probe got a layer from a host whose certificate the node's trust store accepts. */
export function getsImage(probe: Probe): boolean {
  return probedHosts(probe).some((probed) =>
    [probed.direct, probed.proxy].some(
      (reach) => reach && bringsLayer(reach.last) && signsAt(probed, reach, probe).length === 0,
    ),
  );
}
