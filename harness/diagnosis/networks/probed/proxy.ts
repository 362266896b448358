import { canBeLabHost, hostOf, parseRegistry } from "../../../formats/image-reference.js";
import { intendedProxies } from "../../analysis/index.js";
import type { Probe } from "../../probe.js";
import { madeUpLogin, type AssumedProxy } from "../../setup.js";
import type { NetworkEvidence } from "../network.js";
import { CannotBuild, type NetworkDraft } from "./draft.js";
import { troubleInWords } from "./hosts.js";

type SeenProxy = NonNullable<Probe["proxy"]>;

const protocols = { http: "plain HTTP", https: "HTTPS", socks5h: "SOCKS5" };
const logins = {
  unwanted: "",
  missing: " The probe had no credentials, so it could not test anything behind the proxy.",
  untried: " The probe could not send credentials, so it could not test anything behind the proxy.",
  accepted: " It accepted the credentials that the probe sent.",
  refused: " It rejected the credentials that the probe sent, so the probe could not test anything behind it.",
};

function addSilentProxy({ network, features, notes }: NetworkDraft, { address, trouble }: SeenProxy): void {
  notes.push(`The probe tried the proxy at ${address}: ${troubleInWords(trouble)}.`);
  if (trouble === "no-name") network.unresolved.push(network.proxy.host);
  else if (["refused", "dropped", "no-route"].includes(trouble)) network.proxy.down = true;
  else throw new CannotBuild(`Something listens at ${address}, and answers neither as an HTTP nor as a SOCKS5 proxy.`);
  features.push(`no proxy that the node can reach at ${address}`);
}

function addLogin({ network, features, doubts }: NetworkDraft, seen: SeenProxy, written: AssumedProxy["login"]): void {
  const { schemes, login } = seen;
  const scheme = (["basic", "ntlm", "negotiate"] as const).find((one) => schemes.includes(one));
  if (!scheme && seen.speaks !== "socks5h")
    throw new CannotBuild("The proxy requires credentials, and offers none of Basic, NTLM and Negotiate.");
  network.proxy.login = (login !== "refused" && written) || madeUpLogin;
  if (scheme && scheme !== "basic") {
    network.proxy.loginScheme = scheme;
    features.push(`a proxy that offers ${scheme === "ntlm" ? "NTLM" : "Negotiate"} authentication and not Basic`);
  }
  if (login === "refused")
    doubts.push("Only the proxy's owner can tell whether the credentials are wrong, have expired or lack permission.");
  if (login === "missing" && written)
    doubts.push("The probe did not find the proxy credentials that are in the files.");
}

/** The proxies that the files name besides the one that the probe went on with. */
function addOtherProxies({ network, notes, doubts }: NetworkDraft, probe: Probe): string[] {
  const dead = probe["dead-proxy"].filter(({ address }) => address !== probe.proxy?.address);
  for (const { address, trouble } of dead) {
    notes.push(`The probe tried the proxy at ${address}: ${troubleInWords(trouble)}.`);
    if (trouble === "no-name") network.unresolved.push(hostOf(address));
  }
  for (const { address, tunnel, status, trouble } of probe["live-proxy"]) {
    const answer =
      status > 0 ? "it reaches the registry" : tunnel > 200 ? `it answers ${tunnel}` : troubleInWords(trouble);
    if (address === probe.proxy?.address) continue;
    notes.push(`The probe also tried the proxy at ${address}: ${answer}.`);
    if (status > 0 && !probe.request.some((request) => request.status > 0 && request.status < 403))
      doubts.push(`The files also name the proxy at ${address}, which reaches the registry and may be the right one.`);
  }
  return [...dead, ...probe["live-proxy"]].map(({ address }) => address);
}

export function addProxy(draft: NetworkDraft, probe: Probe, { setup, hasProxy, customer }: NetworkEvidence): void {
  const { proxy: seen } = probe;
  const meant = setup.network.proxy;
  const address = `${meant.host}:${meant.port}`;
  const tested = [seen?.address, ...addOtherProxies(draft, probe)];
  if (hasProxy && seen?.source !== "option" && !tested.includes(address))
    throw new CannotBuild(`The probe did not test ${address}, the proxy that the files name. Run it with --proxy URL.`);
  if (!seen) return void draft.notes.push("The probe found no proxy in the files.");
  const { host, port } = parseRegistry(seen.address);
  if (!canBeLabHost(host))
    throw new CannotBuild(
      `The proxy at ${seen.address} is on the node itself, and the lab does not know what it does.`,
    );

  const basis = seen.source === "option" || meant.basis === "option" ? "option" : "files";
  draft.network.proxy = { host, port, basis, tls: seen.speaks === "https", socks: seen.speaks === "socks5h" };
  if (seen.speaks === "") return addSilentProxy(draft, seen);
  const by = seen.schemes.length > 0 ? ` (${seen.schemes.join(" or ")})` : "";
  const wants = seen.login === "unwanted" ? "no credentials" : `credentials${by}`;
  draft.notes.push(
    `The proxy at ${seen.address} speaks ${protocols[seen.speaks]} and requires ${wants}.${logins[seen.login]}`,
  );
  if (seen.speaks === "socks5h") draft.features.push("a SOCKS proxy");
  // A login that the probe was given need not be that of the files.
  const isInFiles = seen.source === "files" || meant.basis === "option";
  const written = [meant, ...intendedProxies(setup, customer.outsideSettings)].find(
    (one) => one.host === host && one.port === port,
  );
  if (seen.login !== "unwanted") addLogin(draft, seen, isInFiles ? written?.login : undefined);
}
