import { isPublicRegistry } from "../../read/log/index.js";
import type { Probe, ProbeRequest } from "../../probe.js";
import { CannotBuild, setState, type NetworkDraft } from "./draft.js";
import { answeredReach, type ProbedHost, type SeenCertificate } from "./hosts.js";

const publicIssuer =
  /\bO ?= ?"?(DigiCert|Let's Encrypt|Amazon|Google Trust|Sectigo|GlobalSign|Microsoft|GoDaddy|Entrust)/;
export const day = 86_400;
const flaws = {
  expired: "has expired, or is not valid yet",
  "not-yet-valid": "is not valid yet",
  "wrong-name": "is for another name",
};

function inWords({ name }: ProbedHost, route: string, { issuer, trust, signers }: SeenCertificate): string {
  const shown = `The certificate that ${name} shows ${route === "proxy" ? "through the proxy" : "directly"}`;
  const verdict = trust === "untrusted" ? "does not have that CA certificate" : "has that CA certificate";
  const copies = signers.length > 0 ? ` It is in ${signers.map(({ path }) => path).join(" and ")}.` : "";
  return `${shown} is from "${issuer}". The node's trust store ${verdict}.${copies}`;
}

/** How far the node's clock is ahead of the Date in the server's answer. It is NaN if there is no Date. */
export function secondsAhead({ date = "", clock = NaN }: ProbeRequest): number {
  return clock - Date.parse(date) / 1000;
}

/** A sentence with a space before it, or nothing if the answer had no date. */
export function clocksInWords(request: ProbeRequest): string {
  const ahead = secondsAhead(request);
  if (Number.isNaN(ahead)) return "";
  if (Math.abs(ahead) < 60) return " The node's clock agrees with the server's.";
  const [server, node] = [request.date!, request.clock! * 1000].map((time) => new Date(time).toUTCString());
  return ` The server's date was ${server}, and the node's was ${node}.`;
}

function addFlaw(draft: NetworkDraft, probed: ProbedHost, flaw: keyof typeof flaws, isTrusted: boolean): void {
  const { name, host } = probed;
  const { request } = answeredReach(probed) ?? probed.proxy ?? probed.direct!;
  const seen = `The certificate of ${name} ${flaws[flaw]}`;
  if (flaw !== "wrong-name") draft.notes.push(`${seen}.${clocksInWords(request)}`);
  if (isPublicRegistry(host) || (flaw === "expired" && secondsAhead(request) > day))
    throw new CannotBuild(`${seen}, as the node sees it. Check the node's clock, its DNS and /etc/hosts.`);
  if (!isTrusted) throw new CannotBuild(`${seen}, and is from a private CA. The lab cannot build both at once.`);
  setState(draft, name, { tls: flaw });
  draft.features.push(`a registry, ${name}, whose certificate ${flaws[flaw]}`);
  if (flaw === "expired")
    draft.doubts.push("A node whose clock is wrong gives the same error, as does an expired CA in the chain.");
}

/** Whose the private CA is: the proxy's, the firewall's or the host's own. */
function addSigner(draft: NetworkDraft, probed: ProbedHost, route: "direct" | "proxy", seen: SeenCertificate): void {
  const { name, host, isInside, direct } = probed;
  const { network, features } = draft;
  const isOwn = !isPublicRegistry(host) && (direct?.answered ? direct.certificate?.issuer === seen.issuer : isInside);
  if (isOwn) {
    setState(draft, name, { tls: "private-ca" });
    features.push(`a registry, ${name}, whose certificate is from a private CA`);
  } else if (route === "proxy") {
    if (network.proxy.socks || network.proxy.loginScheme)
      throw new CannotBuild(
        "The proxy decrypts TLS, and the lab cannot build that together with NTLM, Negotiate or SOCKS.",
      );
    network.intercept = true;
    features.push("a proxy that decrypts TLS");
  } else {
    if (network.egress !== "open")
      throw new CannotBuild(
        `A firewall decrypts ${name} and blocks other hosts, and the lab cannot build both at once.`,
      );
    network.decryptingFirewall = true;
    features.push("a firewall that decrypts TLS");
  }
}

/** Notes the CAs that did not sign. In the lab a CA signs for every host with a private certificate, or for none. */
function addOtherCas({ network }: NetworkDraft, { signers }: SeenCertificate, probe: Probe): void {
  const others = [...new Set(probe.ca.map(({ path }) => path))].filter(
    (path) => !signers.some((ca) => ca.path === path),
  );
  if (network.otherCas && network.otherCas.join() !== others.join())
    throw new CannotBuild(
      "The node receives certificates from several private CAs, and the lab cannot tell them apart.",
    );
  network.otherCas = others;
}

export function addCertificate(draft: NetworkDraft, probed: ProbedHost, probe: Probe): void {
  if (answeredReach(probed)?.request.origin.startsWith("http:")) {
    setState(draft, probed.name, { tls: "none" });
    draft.features.push(`a registry, ${probed.name}, that speaks plain HTTP`);
    return;
  }
  for (const route of ["direct", "proxy"] as const) {
    const certificate = probed[route]?.certificate;
    if (!certificate) continue;
    const { trust, issuer, signers, isPrivate, flaw } = certificate;
    if (trust === "no-cas") throw new CannotBuild("The node's trust store is empty or cannot be read.");
    if (trust === "unknown")
      throw new CannotBuild(`The probe could not check the certificate of ${probed.name}. Run it again.`);
    if (isPrivate) draft.notes.push(inWords(probed, route, certificate));
    if (flaw) addFlaw(draft, probed, flaw, trust === flaw);
    if (flaw || !isPrivate) continue;
    if (signers.length === 0 && publicIssuer.test(issuer))
      throw new CannotBuild(
        `The node does not trust the public CA of ${probed.name}. Its ca-certificates package is missing or old, or the server leaves out an intermediate certificate.`,
      );
    addSigner(draft, probed, route, certificate);
    addOtherCas(draft, certificate, probe);
  }
}
