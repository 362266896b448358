import type { Endpoint } from "../../../proxy/address.js";
import type { Step } from "../../evidence/results.js";
import type { TrafficEvent } from "../../evidence/traffic.js";
import { hostOf, parseReference } from "../../formats/image-reference.js";
import { isLoopback } from "../../formats/proxy-url.js";
import type { Setup } from "../setup.js";

/** Where a pull took the wrong way, by the lab's records. */
export interface WrongTurns {
  /** An outside host that the node tried to reach by itself, in vain. */
  wentDirect?: Endpoint;
  /** An internal host that was sent to the proxy. */
  sentToProxy?: Endpoint;
}

/** The node's own attempt that the firewall or the name server stopped. */
function stoppedAttempt({ traffic, failure }: Step, proxyHost: string): TrafficEvent | undefined {
  // A dial that fails on the way to a proxy is not a try at the registry.
  if (failure === "proxy-unreachable") return undefined;
  // A mirror has answered, and its fault is the failure. The client then tries the registry itself, for want of better.
  if (/certificate$|^registry-/.test(failure ?? "")) return undefined;
  const stopped = traffic.filter(({ from, blocked, host }) => from === "node" && blocked && host !== proxyHost);
  const atFirewall = stopped.find(({ seenBy, request }) => seenBy === "firewall" && request === "SYN");
  return atFirewall ?? stopped.find(({ seenBy }) => seenBy === "dns" && failure === "dns-failure");
}

/** The internal registries besides the image's own that nothing listens at, or whose names do not resolve. */
export function deadMirrors({ network, image }: Setup): string[] {
  const { registries = {}, unresolved, internal, tokenHost, cdnHost } = network;
  const dead = [
    ...Object.keys(registries).filter((name) => registries[name]!.down),
    ...internal.filter((name) => unresolved.includes(hostOf(name))),
  ];
  return dead.filter((name) => hostOf(name) !== parseReference(image).host && name !== tokenHost && name !== cdnHost);
}

export function wrongTurnsOf(pull: Step | undefined, setup: Setup): WrongTurns {
  if (!pull) return {};
  const { network, image } = setup;
  // A dead mirror fails by any route, and loopback has only one, so neither shows a wrong turn.
  const dead = deadMirrors(setup).map(hostOf);
  const traffic = pull.traffic.filter(({ host }) => !dead.includes(host) && !isLoopback(host));
  const isInternal = ({ host }: TrafficEvent): boolean => network.internal.map(hostOf).includes(host);
  const endpointOf = ({ host, port = parseReference(image).port }: TrafficEvent): Endpoint => ({ host, port });
  const stopped = stoppedAttempt({ ...pull, traffic }, network.proxy.host);
  const refused = traffic.find((event) => event.seenBy === "proxy" && event.blocked && isInternal(event));
  return {
    wentDirect: stopped && !isInternal(stopped) ? endpointOf(stopped) : undefined,
    sentToProxy: refused && endpointOf(refused),
  };
}
