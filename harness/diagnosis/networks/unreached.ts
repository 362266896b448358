// The stages of the name's look-up and the connection: the node got no answer from the host that it sought, or from its proxy.
import { isIP } from "node:net";
import { canBeLabHost } from "../../formats/image-reference.js";
import { shellWords } from "../../support/shell-words.js";
import { intendedProxies } from "../analysis/index.js";
import { namedMirrors } from "../mirrors.js";
import { pinOf } from "../pins.js";
import { isPrivateAddress } from "../read/log/index.js";
import { isRegistry, signs, withFailedHost, type NetworkEvidence, type PossibleNetwork } from "./network.js";

/** The dial went to an address from /etc/hosts, which the host may have left. */
function moved(evidence: NetworkEvidence, host: string, base: Omit<PossibleNetwork, "words">): PossibleNetwork[] {
  const dialled = evidence.logged?.dialled;
  if (!dialled || pinOf(evidence.setup, host)?.address !== dialled) return [];
  const words = `a host, ${host}, that has left the address which /etc/hosts gives it`;
  const sign = {
    command: shellWords(["getent", "-s", "dns", "hosts", host]),
    shows: `An address other than ${dialled}`,
  };
  return [{ ...base, words, sign, network: { ...base.network, stalePins: [host] } }];
}

/** The host itself was reached, and has nothing at that port. */
function notListening(evidence: NetworkEvidence): PossibleNetwork[] {
  const { kind, failed, setup } = evidence;
  if (failed.side === "outside" || !isRegistry(failed)) return [];
  const refuses = kind === "connection-refused";
  // A file, read or not, says that the host serves plain HTTP.
  const mayBeOnPort80 = failed.port === 443 && namedMirrors(setup).get(failed.host) === true;
  const found: PossibleNetwork[] = [
    {
      words: `an internal registry, ${failed.name}, that is down`,
      network: withFailedHost(evidence, { down: true }),
      lastResort: mayBeOnPort80,
      doubt: refuses
        ? "Check on the registry's host whether it is stopped or listens elsewhere. The log cannot tell."
        : "The log cannot tell a host that is down from a firewall or a missing route on the way to it. The lab's host refuses the connection, while the customer's gave no answer.",
      sign: { shows: "No registry is listening" },
    },
  ];
  // A port that someone has typed may be the wrong one.
  if (refuses && failed.name !== failed.host && canBeLabHost(failed.host))
    found.push({
      words: `an internal registry, ${failed.host}, that listens on a port other than ${failed.port}`,
      network: withFailedHost(evidence, { down: true, otherPort: true }),
      sign: {
        command: shellWords(["ssh", failed.host, "ss", "-ltnp"]),
        shows: "The registry listens, at another port or address",
      },
    });
  if (mayBeOnPort80)
    found.push({
      words: `a registry, ${failed.name}, that speaks plain HTTP`,
      network: withFailedHost(evidence, { tls: "none" }),
    });
  return found;
}

function firewallDoubt({ failed, logged, setup, hasProxy }: NetworkEvidence): string | undefined {
  if (failed.side === "outside" && isPrivateAddress(logged?.dialled ?? "") && !hasProxy)
    return `The node's DNS server gives ${failed.host} a private address, so the fault may be in DNS.`;
  const resolverIsSilent = /lookup .*(i\/o timeout|connection refused)/.test(logged?.message ?? "");
  return resolverIsSilent && !isIP(setup.network.proxy.host)
    ? "The node's DNS server did not answer at all, so the proxy's own name may not resolve either."
    : undefined;
}

/** The node tried by itself to reach a host that only the proxy can, or that nothing can. */
function closedFirewall(evidence: NetworkEvidence): PossibleNetwork {
  const { kind, failed, hasProxy, setup, stated } = evidence;
  const egress = stated.egress ?? (kind === "dial-timeout" ? "drop" : "reject");
  return {
    words: hasProxy ? `a firewall that lets only the proxy reach ${failed.host}` : "a closed firewall",
    network: { ...setup.network, egress, unresolved: kind === "dns-failure" ? [failed.host] : [] },
    doubt: firewallDoubt(evidence),
    sign: { viaProxy: hasProxy, shows: signs.answers },
  };
}

export function failedDial(evidence: NetworkEvidence): PossibleNetwork[] {
  const { kind, failed, hasProxy } = evidence;
  // An inside host that refuses has been reached. One that is silent may lie behind a firewall of its own.
  const mayBeWalledOff = failed.side !== "inside" || (hasProxy && kind !== "connection-refused");
  return [
    ...moved(evidence, failed.host, { network: withFailedHost(evidence, {}) }),
    ...notListening(evidence),
    ...(mayBeWalledOff ? [closedFirewall(evidence)] : []),
  ];
}

function lookUpDoubt({ logged, failed }: NetworkEvidence): string {
  const orProxy = failed.side === "inside" ? "" : " If only a proxy can resolve outside names, give it with --proxy.";
  const resolver = /lookup \S+ on (\S+):53: .*(?:i\/o timeout|refused|unreachable)/.exec(logged?.message ?? "")?.[1];
  const isDefault = resolver === "[::1]" || resolver === "127.0.0.1";
  return resolver
    ? `The DNS server at ${resolver} did not answer at all${isDefault ? ". That address is the default when /etc/resolv.conf is missing or names no server" : ""}, and the log cannot tell why.${orProxy}`
    : `The log cannot tell whether the name is mistyped, is missing from DNS, or was asked of the wrong DNS server.${orProxy}`;
}

/** Only the proxy may resolve the name, or else the host could be reached if its name did resolve. */
export function failedLookUp(evidence: NetworkEvidence): PossibleNetwork[] {
  const { failed, hasProxy, logged, setup } = evidence;
  const { network } = setup;
  const noName: PossibleNetwork = {
    words: `a DNS server that cannot resolve ${failed.host}`,
    network: { ...network, internal: [...network.internal, failed.name], unresolved: [failed.host] },
    doubt: lookUpDoubt(evidence),
    sign: { shows: "The proxy cannot reach the registry either" },
  };
  // A name server that works and does not know a public registry is that of a closed network.
  const isClosed = hasProxy || (failed.side === "outside" && logged?.innermost === "no such host");
  if (!isClosed || failed.side === "inside") return [noName];
  return failed.side === "outside" && hasProxy ? [closedFirewall(evidence)] : [closedFirewall(evidence), noName];
}

/** The proxy is gone for good. Another that the files name has taken its place, or else none is needed. */
function retired({ setup, customer, failed }: NetworkEvidence, dead: PossibleNetwork): PossibleNetwork {
  const { host, port } = setup.network.proxy;
  const other = intendedProxies(setup, customer.outsideSettings).find(
    (one) => canBeLabHost(one.host) && (one.host !== host || one.port !== port),
  );
  if (!other) {
    const words = `${dead.words}, and a direct way to ${failed.host}`;
    return { ...dead, words, network: { ...dead.network, egress: "open" }, sign: { shows: signs.answers } };
  }
  const address = `${other.host}:${other.port}`;
  return {
    ...dead,
    words: `a proxy at ${address} in place of ${host}:${port}`,
    network: { ...dead.network, proxy: { ...other, tls: false, basis: "files" } },
    sign: {
      command: shellWords(["curl", "--verbose", "--max-time", "15", "--proxy", address, `https://${failed.name}/v2/`]),
      shows: "The registry answers, or the proxy asks for credentials",
    },
  };
}

export function unreachedProxy(evidence: NetworkEvidence): PossibleNetwork[] {
  const { hasProxy, logged, setup } = evidence;
  const { network } = setup;
  const { proxy } = network;
  const pinned = moved(evidence, proxy.host, { network, lastResort: true });
  const lacksName = logged?.lookedUp === proxy.host;
  const wasDialled = logged?.dialled !== undefined && (logged.dialledPort ?? proxy.port) === proxy.port;
  if (!hasProxy || !(lacksName || wasDialled)) return pinned;
  const sign = { shows: signs.silent };
  const dead: PossibleNetwork = lacksName
    ? {
        words: "a DNS server that cannot resolve the proxy's hostname",
        network: { ...network, unresolved: [proxy.host] },
        sign,
      }
    : {
        words: `no proxy that the node can reach at ${proxy.host}:${proxy.port}`,
        network: { ...network, proxy: { ...proxy, down: true } },
        lastResort: true,
        sign,
      };
  // Someone who names the proxy with --proxy knows that it is still wanted.
  return [...pinned, dead, ...(proxy.basis === "option" ? [] : [retired(evidence, dead)])];
}
