import type { Endpoint } from "../../../proxy/address.js";
import type { FailureKind } from "../../evidence/failure-kinds.js";
import type { LoggedFailure } from "../read/log/index.js";
import type { Customer } from "../customer.js";
import type { Stated } from "../options.js";
import { withRegistryState, type Network, type RegistryState, type Setup } from "../setup.js";

/** The host of the request that failed, or else the image's registry. */
export interface FailedHost extends Endpoint {
  /** As `HOST[:PORT]`. */
  name: string;
  role: "registry" | "mirror" | "tokenHost" | "cdnHost";
  /** The side of the firewall on which the host stands. */
  side: "inside" | "outside" | "unknown";
}

/** All that affects which network a node is in. */
export interface NetworkEvidence {
  customer: Customer;
  stated: Stated;
  /** With the network that the options and the files alone give. Each possible one is a change to that. */
  setup: Setup;
  hasProxy: boolean;
  logged?: LoggedFailure;
  kind?: FailureKind;

  /** The login schemes that the proxy is known to offer. */
  proxySchemes: string[];
  failed: FailedHost;
}

/** A network that fits the evidence. The lab strikes it out if the customer's files fail otherwise in it. */
export interface PossibleNetwork {
  /** Such as "a proxy behind a closed firewall". */
  words: string;
  network: Network;
  /** A pull fails in this network whatever the files say, so it counts only if no other network is left. */
  lastResort?: boolean;
  /** What the evidence leaves open and the lab cannot try. It keeps a fix from being called proved. */
  doubt?: string;
  /** What curl shows on the node if this is the one: asking the failed host directly, or through the proxy. Or what another command shows. */
  sign?: { viaProxy?: boolean; command?: string; shows: string };
}

/** What curl shows of a host that can be reached, and of one that cannot. */
export const signs = {
  answers: "The registry answers, with 200 or 401",
  silent: "No answer, or the name does not resolve",
};

/** The failed host in this state, and reachable by either route, since the log does not tell which the pull took. */
export function withFailedHost({ setup: { network }, failed }: NetworkEvidence, state: RegistryState): Network {
  return withRegistryState(network, failed.name, { internal: true, ...state });
}

/** Like `withFailedHost`, for an error that is a registry's own answer. With no proxy, the firewall must then be open. */
export function withAnsweringHost(evidence: NetworkEvidence, state: RegistryState): Network {
  const network = withFailedHost(evidence, state);
  return evidence.hasProxy || network.airGap ? network : { ...network, egress: "open" };
}

export function isRegistry({ role }: FailedHost): boolean {
  return role === "registry" || role === "mirror";
}
