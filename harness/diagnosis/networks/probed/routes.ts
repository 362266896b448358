// What the firewall, the name server and the proxy do with each host.
import type { RefusalMode } from "../../../../proxy/config.js";
import { isPublicRegistry } from "../../read/log/index.js";
import { canBeLabHost } from "../../../formats/image-reference.js";
import type { NetworkEvidence } from "../network.js";
import { CannotBuild, setState, type NetworkDraft } from "./draft.js";
import { answeredReach, type ProbedHost, type Reach } from "./hosts.js";

const blockedDials = ["refused", "dropped", "no-route"];
const holdsImages = ({ role }: ProbedHost): boolean => role === "registry" || role === "mirror";

/** The lab's way to refuse that is nearest to the proxy's. */
function refusalIn({ request: { tunnel, status, trouble, origin } }: Reach): RefusalMode {
  const code = status || (tunnel === 200 ? 0 : tunnel);
  if (code >= 500 || trouble === "proxy-failed" || trouble === "silent") return "502";
  if (code === 200 || code === 407) return code === 200 ? "200" : "407";
  if (code > 0 || trouble === "proxy-refused") return "403";
  if (/^curl-(35|52|56)$/.test(trouble)) return "close";
  throw new CannotBuild(`The probe got an answer that pullrig does not recognize from ${origin} through the proxy.`);
}

/** A runtime passes over a mirror that fails, so what is unknown of one leaves no doubt on another fix. */
function doubtAbout({ doubts }: NetworkDraft, { role }: ProbedHost, doubt: string): void {
  if (role !== "mirror") doubts.push(doubt);
}

function addUnreachedInside(draft: NetworkDraft, probed: ProbedHost): void {
  const { name, host, direct } = probed;
  if (direct?.request.trouble === "no-name") {
    draft.features.push(`a DNS server that cannot resolve ${host}`);
    const doubt = `The probe cannot tell whether ${host} is mistyped, is missing from DNS, or was asked of the wrong DNS server.`;
    return doubtAbout(draft, probed, doubt);
  }
  setState(draft, name, { down: true });
  draft.features.push(`an internal registry, ${name}, that is down`);
  const doubt = `Check on ${host} whether its registry is stopped, listens elsewhere, or is behind a firewall. The probe cannot tell.`;
  doubtAbout(draft, probed, doubt);
}

function addRefusal(draft: NetworkDraft, probed: ProbedHost, refusal: RefusalMode, isInside: boolean): void {
  const { network, features } = draft;
  const { name, host, direct } = probed;
  network.refusal ??= refusal;
  if (isInside || direct?.answered) {
    network.internal.push(name);
    if (direct?.answered) features.push(`a host, ${name}, that nodes reach directly and the proxy does not serve`);
    return;
  }
  network.allow = [];
  features.push(`a proxy whose allow-list lacks ${host}`);
  if (refusal === "502" || refusal === "close")
    doubtAbout(draft, probed, `The proxy may refuse ${host}, or may have tried it and failed.`);
}

/** Returns the trouble that a direct dial meets at the firewall, if it does. */
function addHost(draft: NetworkDraft, probed: ProbedHost): string | undefined {
  const { name, host, role, direct, proxy } = probed;
  const trouble = direct && !direct.answered ? direct.request.trouble : undefined;
  if (!canBeLabHost(host))
    throw new CannotBuild(`${name} is on the node itself or has an IPv6 address, and the lab can build neither.`);
  if (trouble && trouble !== "no-name" && !blockedDials.includes(trouble))
    throw new CannotBuild(
      `The lab cannot rebuild what happened when the node connected directly to ${name}: it was neither a registry's answer, nor a firewall that drops or refuses connections.`,
    );
  if (trouble === "no-route" && direct?.request.family?.join() === "6" && role !== "mirror" && !answeredReach(probed))
    throw new CannotBuild(`The node has no route to the IPv6 address of ${host}.`);

  const isLost =
    holdsImages(probed) && probed.isInside && !answeredReach(probed) && !(draft.network.proxy.login && !proxy);
  if (trouble === "no-name") draft.network.unresolved.push(host);
  else if (trouble && probed.isInside && proxy?.answered) (draft.network.cutOff ??= []).push(host);
  if (isLost) addUnreachedInside(draft, probed);
  if (proxy && !proxy.answered) addRefusal(draft, probed, refusalIn(proxy), isLost);
  else if (isLost) draft.network.internal.push(name);
  if (role === "mirror") setState(draft, name, { internal: isLost || Boolean(direct?.answered) });
  return isLost ? undefined : trouble;
}

/** Hosts that the registry sends clients to. The lab has one for tokens and one for downloads, and none for a mirror. */
function addFurtherHosts({ network }: NetworkDraft, hosts: ProbedHost[]): void {
  const registry = hosts.find(({ role }) => role === "registry");
  const further = hosts.filter((host) => !holdsImages(host));
  const lost = further.find((host) => host.of !== registry?.name && !answeredReach(host));
  if (lost)
    throw new CannotBuild(
      `The mirror ${lost.of} sends clients to ${lost.name}, which the node cannot reach. The lab has no such mirror.`,
    );
  const [tokenHost, cdnHost] = (["token", "cdn"] as const).map((role) => {
    const inRole = further.filter((host) => host.role === role && host.of === registry?.name);
    return (inRole.find((host) => host.proxy?.answered === false) ?? inRole.at(-1))?.name;
  });
  Object.assign(network, { tokenHost, cdnHost });
}

export function addRoutes(draft: NetworkDraft, hosts: ProbedHost[], { failed }: NetworkEvidence): void {
  const { network, features } = draft;
  // The lab's proxy has one way to refuse, which is that of the first host that it refuses.
  const weight = ({ host, role }: ProbedHost): number => 2 * Number(host === failed.host) + Number(role === "registry");
  const troubles = hosts
    .toSorted((one, other) => weight(other) - weight(one))
    .flatMap((host) => addHost(draft, host) ?? []);
  addFurtherHosts(draft, hosts);
  network.allow &&= hosts.filter(({ proxy }) => proxy?.answered !== false).map(({ host }) => host);

  const reached = hosts.filter(({ direct }) => direct?.answered);
  const isOpen = troubles.length === 0 && reached.some(({ host }) => isPublicRegistry(host));
  network.egress = isOpen ? "open" : troubles.includes("dropped") ? "drop" : "reject";
  if (!isOpen) for (const { name } of reached) setState(draft, name, { internal: true });

  const hasProxy = network.proxy.basis !== "placeholder";
  const mirror = reached.find(({ role }) => role === "mirror");
  if (
    !hasProxy &&
    mirror &&
    !hosts.some((host) => host.role === "registry" && (host.isInside || answeredReach(host)))
  ) {
    network.airGap = true;
    network.internal.unshift(mirror.name);
    features.unshift(`an air gap with an internal registry, ${mirror.name}`);
  } else if (troubles.length > 0) {
    features.unshift(hasProxy ? "a proxy behind a closed firewall" : "a closed firewall");
  }
  if (troubles.includes("no-name") && !hasProxy) draft.doubts.push("The node's DNS server may be what is at fault.");
}
