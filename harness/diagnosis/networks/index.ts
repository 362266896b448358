import { asFilesSay } from "./as-files-say.js";
import { badCertificate } from "./bad-certificate.js";
import { closedFirewall } from "./closed-firewall.js";
import { failingMirror } from "./failing-mirror.js";
import { missingImage } from "./missing-image.js";
import type { NetworkEvidence, NetworkKind, PossibleNetwork } from "./network.js";
import { noName } from "./no-name.js";
import { decryptingFirewall, decryptingProxy, privateCa, withTrustedCasRuledOut } from "./other-ca.js";
import { plainHttp } from "./plain-http.js";
import { basicLogin, windowsLogin } from "./proxy-login.js";
import { allowList, insideRegistry, notAProxy } from "./refusing-proxy.js";
import { registryDown } from "./registry-down.js";
import { registryLogin } from "./registry-login.js";
import { socks } from "./socks.js";
import { stalePin } from "./stale-pin.js";
import { unreachableProxy } from "./unreachable-proxy.js";
import { webSite } from "./web-site.js";

export { gatherEvidence } from "./evidence.js";
export { probedNetwork, type Probed } from "./probed.js";
export { unseenBy } from "./probed/unseen.js";
export type { NetworkEvidence, PossibleNetwork } from "./network.js";

/** Of those that fit one error, the likeliest comes first. */
const guessed: NetworkKind[] = [
  stalePin,
  registryDown,
  closedFirewall,
  failingMirror,
  noName,
  insideRegistry,
  allowList,
  notAProxy,
  privateCa,
  decryptingProxy,
  decryptingFirewall,
  badCertificate,
  plainHttp,
  registryLogin,
  missingImage,
  webSite,
  basicLogin,
  windowsLogin,
  unreachableProxy,
  socks,
];

/** Squid and microsocks, which play these proxies, do not decrypt, listen on TLS or have other ways to refuse. */
function canBeBuilt({ network: { proxy, intercept, refusal = "403" } }: PossibleNetwork): boolean {
  return !(proxy.socks || proxy.loginScheme) || (!intercept && !proxy.tls && refusal === "403");
}

/**
 * The networks that fit the evidence, in groups by its strength. A group counts only if the lab strikes out all of the
 * groups before it.
 */
export function possibleNetworks(given: NetworkEvidence): PossibleNetwork[][] {
  const evidence = withTrustedCasRuledOut(given);
  const { stated, setup, logged } = evidence;
  const asStated = { words: "what the options describe", network: setup.network };
  const fitting = logged?.notAPull ? [] : guessed.flatMap((kind) => kind(evidence)).filter(canBeBuilt);
  const groups = [
    stated.describesNetwork && logged ? [asStated] : [],
    asFilesSay(evidence),
    fitting.filter(({ lastResort }) => !lastResort),
    fitting.filter(({ lastResort }) => lastResort),
  ].filter((group) => group.length > 0);
  return groups.length > 0 ? groups : [[{ ...asStated, words: "a closed firewall" }]];
}
