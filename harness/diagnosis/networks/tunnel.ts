// The stage of the tunnel: the proxy was reached, and the lab's proxy must give its answer.
import type { RefusalMode } from "../../../proxy/config.js";
import type { FailureKind } from "../../evidence/failure-kinds.js";
import { parseReference } from "../../formats/image-reference.js";
import { madeUpLogin } from "../setup.js";
import { isRegistry, signs, type NetworkEvidence, type PossibleNetwork } from "./network.js";

export const refusals: Partial<Record<FailureKind, RefusalMode>> = {
  "proxy-denied": "403",
  "proxy-auth-required": "407",
  "proxy-bad-gateway": "502",
  "connection-cut": "close",
};

/** What web servers and registries answer to CONNECT. A proxy's rules have other statuses. */
const webServerAnswers: RefusalMode[] = [
  "400 Bad Request",
  "404 Not Found",
  "405 Method Not Allowed",
  "405 Not Allowed",
  "501 Not Implemented",
];

const hangUp = "A connection that is cut may be the proxy's refusal, but a firewall or the registry can cut one too.";
const badGateway = "A 502, 503 or 504 may be the proxy's refusal, but it may also have tried the host and failed.";

/** The host is not the proxy's to serve, or is not on its list. */
function refusedHost({ failed, setup }: NetworkEvidence, refusal: RefusalMode): PossibleNetwork[] {
  const { network } = setup;
  const doubt = refusal === "close" ? hangUp : undefined;
  const inside = {
    words: `an internal registry, ${failed.name}, that the proxy does not serve`,
    network: { ...network, refusal, internal: [...network.internal, failed.name] },
    doubt,
    sign: { shows: signs.answers },
  };
  const allow = network.allow ?? (failed.role === "registry" ? [] : [parseReference(setup.image).host]);
  const unlisted = {
    words: `a proxy whose allow-list lacks ${failed.host}`,
    network: { ...network, refusal, allow },
    doubt: refusal === "502" ? badGateway : doubt,
    sign: { shows: signs.silent },
  };
  if (failed.side === "outside" || !isRegistry(failed)) return [unlisted];
  return failed.side === "inside" ? [inside] : [inside, unlisted];
}

/** The networks for a 407. Credentials that are written but get lost need none, since the files' own network shows that. */
function wantedLogin({ proxySchemes, setup: { network } }: NetworkEvidence): PossibleNetwork[] {
  const { proxy } = network;
  const mayOffer = (scheme: string): boolean => proxySchemes.length === 0 || proxySchemes.includes(scheme);
  const found: PossibleNetwork[] = [];
  if (mayOffer("basic"))
    found.push({
      words: `a proxy that requires ${proxy.login ? "different " : ""}Basic credentials`,
      network: { ...network, proxy: { ...proxy, login: madeUpLogin } },
      lastResort: true,
      doubt:
        proxy.login &&
        "Only the proxy's owner can tell whether the credentials are wrong, have expired or lack permission.",
      sign: { viaProxy: true, shows: "A Proxy-Authenticate line says Basic" },
    });
  const loginScheme = (["ntlm", "negotiate"] as const).find(mayOffer);
  if (loginScheme && !proxy.socks && !proxySchemes.includes("basic"))
    found.push({
      words: `a proxy that offers ${loginScheme === "ntlm" ? "NTLM" : "Negotiate"} authentication and not Basic`,
      network: { ...network, proxy: { ...proxy, login: proxy.login ?? madeUpLogin, loginScheme } },
      lastResort: true,
      sign: { viaProxy: true, shows: "The Proxy-Authenticate lines say only NTLM or Negotiate" },
    });
  return found;
}

export function answeringProxy(evidence: NetworkEvidence): PossibleNetwork[] {
  const { kind, hasProxy, failed, logged, setup } = evidence;
  const { network } = setup;
  if (!kind || !hasProxy) return [];
  if (kind === "proxy-wrong-protocol") {
    const proxy = { ...network.proxy, socks: !network.proxy.socks };
    return [{ words: proxy.socks ? "a SOCKS proxy" : "an HTTP proxy", network: { ...network, proxy } }];
  }
  const refusal = webServerAnswers.find(
    (one) => kind === "proxy-denied" && logged?.message.includes(`: ${one.slice(4)}`),
  );
  if (refusal)
    return [
      {
        words: `a web server, and no proxy, at ${network.proxy.host}:${network.proxy.port}`,
        network: { ...network, refusal, allow: [], proxy: { ...network.proxy, isWebServer: true } },
        doubt: `The lab's proxy stood in for that server, and answered ${refusal}. A real proxy that dislikes the request can answer so too.`,
      },
    ];
  // The proxy accepted the credentials for the registry, so a 407 for a later host is about that host.
  if (kind === "proxy-auth-required" && isRegistry(failed)) return wantedLogin(evidence);
  return refusals[kind] ? refusedHost(evidence, refusals[kind]) : [];
}
