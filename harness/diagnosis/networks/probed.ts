// The one network that a probe leaves.
import { listed } from "../../evidence/listed.js";
import { formatReference, parseReference } from "../../formats/image-reference.js";
import type { Finding } from "../findings.js";
import type { Probe } from "../probe.js";
import type { Network } from "../setup.js";
import type { NetworkEvidence, PossibleNetwork } from "./network.js";
import { causeBeyondLab } from "./probed/beyond-lab.js";
import { addCertificate } from "./probed/certificates.js";
import { addContent } from "./probed/content.js";
import { CannotBuild, type NetworkDraft } from "./probed/draft.js";
import { hostInWords, probedHosts } from "./probed/hosts.js";
import { addProxy } from "./probed/proxy.js";
import { addRoutes } from "./probed/routes.js";

export interface Probed {
  /** What the probe saw, or why it is not used, in sentences. */
  notes: string[];
  /** It is undefined unless the probe speaks for this node's network. */
  probe?: Probe;
  possible?: PossibleNetwork;
  /** What it saw that the lab cannot build. */
  obstacle?: string;
  /** The cause that is that obstacle, where it lies in no request's answer. */
  finding?: Finding;
}

function whyUnused(probe: Probe, { setup, stated }: NetworkEvidence): string | undefined {
  const [asked, wanted] = [parseReference(probe.image), parseReference(setup.image)];
  if (asked.host !== wanted.host || asked.port !== wanted.port)
    return `it tested an image from another registry, ${asked.registry}`;
  if (stated.describesNetwork) return "the options describe the network";
  const isOtherProxy = stated.proxy && `${stated.proxy.host}:${stated.proxy.port}` !== probe.proxy?.address;
  return isOtherProxy ? "it did not test the proxy that --proxy names" : undefined;
}

function addPins({ network, notes, features }: NetworkDraft, probe: Probe): void {
  for (const { host, address, dns, stale } of probe.pin) {
    notes.push(`/etc/hosts gives ${host} the address ${address}, and DNS gives it ${dns}.`);
    if (!stale) continue;
    network.stalePins = [...(network.stalePins ?? []), host];
    features.push(`a host, ${host}, that answers at ${dns} and not at ${address}`);
  }
}

export function probedNetwork(evidence: NetworkEvidence): Probed {
  const { customer, setup, stated, logged } = evidence;
  const { probe } = customer;
  if (!probe || logged?.notAPull === "cluster") return { notes: [] };
  const unused = whyUnused(probe, evidence);
  if (unused) return { notes: [`The probe is not used, since ${unused}.`] };

  const hosts = probedHosts(probe);
  const network: Network = {
    egress: "reject",
    proxy: setup.network.proxy,
    internal: [],
    intercept: false,
    unresolved: [],
    dnsFailure: setup.network.dnsFailure,
  };
  const draft: NetworkDraft = { network, features: [], notes: [], doubts: [] };
  const isSameImage = formatReference(parseReference(probe.image)) === setup.image;
  try {
    addPins(draft, probe);
    addProxy(draft, probe, evidence);
    draft.notes.push(...hosts.map(hostInWords));
    addRoutes(draft, hosts, evidence);
    for (const host of hosts) addCertificate(draft, host, probe);
    if (isSameImage) for (const host of hosts) addContent(draft, host, probe, evidence);
  } catch (error) {
    if (!(error instanceof CannotBuild)) throw error;
    return { probe, notes: draft.notes, obstacle: error.message };
  }
  const finding = isSameImage ? causeBeyondLab(probe, evidence) : undefined;
  if (finding) return { probe, notes: draft.notes, obstacle: "The lab cannot rebuild what the probe found.", finding };
  network.egress = stated.egress ?? network.egress;
  const words = listed([...new Set(draft.features)]) || "a registry that nodes reach directly";
  const doubt = [...new Set(draft.doubts)].join(" ") || undefined;
  return { probe, notes: draft.notes, possible: { words, network, doubt } };
}
