// What the node's own firewall, routes and links do to a connection.
import { serviceDirectives, sinceReset } from "../../formats/systemd/load-order.js";
import { runtimeOf } from "../runtimes/index.js";
import type { MachineFaults } from "../setup.js";
import type { FactLine } from "./facts.js";
import { hopInWords, prefixHolding, withMachine, type Hop, type Reading, type Shown } from "./reading.js";
import { blocksIn, readIptables, readNft, readRoutingRules, type Block } from "./rules.js";

/** The errors that each verdict gives. The kernel tells a program of a dropped packet only for UDP. */
const errorsOfVerdict: Record<string, RegExp> = {
  drop: /timeout|deadline|not permitted/i,
  reject: /refused|no route|unreachable|denied|not permitted/,
  prohibit: /permission denied/,
  blackhole: /invalid argument/,
  unreachable: /unreachable|no route/,
};

/** A rule that drops is not replayed, since the lab would only wait out the time-out that the rule already explains. */
const replayedBy: Record<string, NonNullable<MachineFaults["ownRule"]>["verdict"]> = {
  "connection refused": "reject",
  "permission denied": "prohibit",
  "invalid argument": "blackhole",
  "network is unreachable": "unreachable",
};

const bridges = /\bdev (docker\d+|br-[\da-f]+|podman\d+|cni-podman\d+|nerdctl\d+|virbr\d+|lx[cd]br\d+)\b/;

/** The route that the kernel takes to an address, which is the one with the longest prefix. */
function routeTo(routes: readonly FactLine[], address: string): FactLine | undefined {
  const fitting = routes.flatMap((route) => {
    const range = /^(?:(?:blackhole|prohibit|unreachable|local) )?(\S+)/.exec(route.text)?.[1] ?? "";
    const bits = prefixHolding(range === "default" ? "0.0.0.0/0" : range, address);
    return bits === undefined ? [] : { route, bits };
  });
  return fitting.sort((one, other) => other.bits - one.bits)[0]?.route;
}

const ofMainTable = (routes: readonly FactLine[] = []): FactLine[] =>
  routes.filter(({ text }) => !/ table (?!main|local)/.test(text));

function firewallBlocks(lines: readonly FactLine[], isIpv6: boolean): (hop: Hop) => Block[] {
  const isOfFamily = ({ file }: FactLine): boolean => file === null || /v6$|ip6tables/.test(file) === isIpv6;
  return (hop) => [...blocksIn(readIptables(lines.filter(isOfFamily)), hop), ...blocksIn(readNft(lines, isIpv6), hop)];
}

/** The saved rules may not be loaded, so they are sure only where they name the line of a rule that is. */
function byFirewall({ facts, hop }: Reading): Block[] {
  const isIpv6 = hop.address?.includes(":") ?? false;
  const running = [(isIpv6 ? facts.ip6tables : facts.iptables) ?? [], facts.nft ?? []].flat();
  const [loaded = [], saved = []] = [running, facts.savedRules ?? []].map((lines) =>
    firewallBlocks(lines, isIpv6)(hop),
  );
  if (!facts.nft && !facts.iptables) return saved.map((block) => ({ ...block, isSure: false }));
  return loaded.map((block) => ({
    ...block,
    at: saved.find(({ verdict }) => verdict === block.verdict)?.at ?? block.at,
  }));
}

function byRouting({ facts, hop }: Reading): Block[] {
  const at = hop.address === undefined ? undefined : routeTo(ofMainTable(facts.routes), hop.address);
  const verdict = /^(blackhole|prohibit|unreachable) /.exec(at?.text ?? "")?.[1];
  return [
    ...blocksIn(readRoutingRules(facts["routing-rules"] ?? []), hop),
    ...(at && verdict ? [{ at, verdict, isSure: ofMainTable(facts.routes).length === facts.routes?.length }] : []),
  ];
}

function shownBy(blocks: readonly Block[], { hop, error }: Reading, rule: string): Shown | undefined {
  const fitting = blocks.filter(({ verdict }) => !error || errorsOfVerdict[verdict]?.test(error.message));
  const block = fitting.find(({ isSure }) => isSure) ?? fitting[0];
  if (!block) return undefined;
  const { at, isSure } = block;
  const verdict = hop.isUdp ? undefined : replayedBy[error?.innermost ?? ""];
  return {
    says: `${rule} ${isSure ? "stops" : "may stop"} connections to ${hopInWords(hop)}: ${at.text.replace(/\s+/g, " ").replace(/counter packets \d+ bytes \d+ /, "")}`,
    at,
    isSure,
    replay: verdict && withMachine({ ownRule: { port: hop.port, verdict } }),
  };
}

export function ownRule(reading: Reading): Shown | undefined {
  return shownBy([...byRouting(reading), ...byFirewall(reading)], reading, "A rule on the node itself");
}

/** systemd lets an address through if it is allowed, whatever is denied. */
export function deniedByUnit(reading: Reading): Shown | undefined {
  const { setup, hop } = reading;
  if (!runtimeOf(setup).hasDaemon(setup) || setup.client === "nerdctl") return undefined;
  const directives = serviceDirectives(setup.runtime.unit, setup.files);
  const covers = (item: string): boolean =>
    item === "any" || prefixHolding(item === "localhost" ? "127.0.0.0/8" : item, hop.address ?? "") !== undefined;
  const [allowing = [], denying = []] = ["IPAddressAllow", "IPAddressDeny"].map((key) => sinceReset(directives, key));
  const [allowed, denied] = [allowing, denying].map((some) =>
    some.find(({ value }) => value.split(/\s+/).some(covers)),
  );
  if (!denied || allowed) return undefined;
  const at = { file: denied.file, line: denied.line, text: `IPAddressDeny=${denied.value}` };
  // An earlier script masked the allowed addresses.
  const isSure = allowing.every(({ value }) => !value.includes("xx") && (hop.address ?? value === "localhost"));
  return shownBy([{ at, verdict: "drop", isSure }], reading, `The unit of ${setup.runtime.name}`);
}

export function routedToBridge({ facts, hop, error }: Reading): Shown | undefined {
  const route = hop.address === undefined ? undefined : routeTo(ofMainTable(facts.routes), hop.address);
  const bridge = bridges.exec(route?.text ?? "")?.[1];
  if (!route || !bridge || route.text.startsWith("local ")) return undefined;
  // The host may be one of the node's own containers, unless the bridge has none.
  const isEmpty = route.text.includes("linkdown");
  if (!isEmpty && !/no route|timeout/i.test(error?.innermost ?? "")) return undefined;
  return {
    says: `${hop.host} is at ${hop.address}, which lies in the range of the node's own bridge ${bridge}, so its packets never leave the node: ${route.text}`,
    isSure: isEmpty,
  };
}

export function noRoute({ facts: { routes }, hop, error }: Reading): Shown | undefined {
  const isForIpv4 = ({ text }: FactLine): boolean => text.startsWith("default ");
  if (!routes || !hop.address || routeTo(routes, hop.address) || routes.some(isForIpv4)) return undefined;
  if (error && error.innermost !== "network is unreachable") return undefined;
  return { says: `The node has no default route, and no other route to ${hop.host} (${hop.address}).`, isSure: true };
}

/** Go dials IPv4 first on a node that has no IPv6 route, so an error about IPv6 means that the name had nothing else. */
export function noIpv6({ facts, hop: { host, address }, error }: Reading): Shown | undefined {
  const { routes } = facts;
  const isTurnedOff = error?.message.includes("cannot assign requested address") ?? false;
  if (!address?.includes(":") || !(isTurnedOff || error?.innermost === "network is unreachable")) return undefined;
  if (!routes || routeTo(routes, address)) return undefined;
  const [, file, line] = (isTurnedOff && /^(.+):(\d+)$/.exec(facts["ipv6-off"]?.[0]?.text ?? "")) || [];
  const lack = isTurnedOff
    ? `IPv6 is turned off on the node${file ? " by this setting" : ""}, so it cannot reach ${address}.`
    : `The node has no route to the IPv6 address ${address}.`;
  return {
    says: host === address ? lack : `${lack} It did not try IPv4, so it got only an IPv6 address for ${host}.`,
    at: file ? { file, line: Number(line) } : undefined,
    isSure: true,
    replay:
      host === address
        ? undefined
        : withMachine({ noIpv6: { host, because: isTurnedOff ? "turned-off" : "no-route" } }),
  };
}

/** Only the path's own MTU would show that the node's is too large, and nothing on the node has that. */
export function mtuOnTheWay({ facts: { routes, mtus = [] }, hop, error }: Reading): Shown | undefined {
  if (!error || !/TLS handshake timeout|\b408 /.test(error.message)) return undefined;
  const route = routeTo(ofMainTable(routes), hop.address ?? "203.0.113.1")?.text ?? "";
  const device = /\bdev (\S+)/.exec(route)?.[1];
  const mtu =
    /\bmtu (?:lock )?(\d+)/.exec(route)?.[1] ??
    mtus.find(({ text }) => text.startsWith(`${device} `))?.text.split(" ")[1];
  if (!mtu) return undefined;
  return {
    says: `The connection opens, and then its large packets get no answer. The node reaches ${hop.host} through ${device} with an MTU of ${mtu}, which may be more than the path carries.`,
    isSure: false,
  };
}
