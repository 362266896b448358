import { canBeLabHost } from "../../formats/image-reference.js";
import { shellWords } from "../../support/shell-words.js";
import { intendedProxies } from "../analysis/index.js";
import type { NetworkEvidence, NetworkKind, PossibleNetwork } from "./network.js";

/** The proxy is gone for good. Another that the files name has taken its place, or else none is needed. */
function retired({ setup, customer, failed }: NetworkEvidence, dead: PossibleNetwork): PossibleNetwork {
  const { host, port } = setup.network.proxy;
  const other = intendedProxies(setup, customer.outsideSettings).find(
    (one) => canBeLabHost(one.host) && (one.host !== host || one.port !== port),
  );
  const shows = "The registry answers, with 200 or 401";
  if (!other)
    return {
      ...dead,
      words: `${dead.words}, and a direct way to ${failed.host}`,
      network: { ...dead.network, egress: "open" },
      sign: { shows },
    };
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

export const unreachableProxy: NetworkKind = (evidence) => {
  const { kind, hasProxy, clues, logged, setup } = evidence;
  const { network } = setup;
  const { proxy } = network;
  const lacksName = clues.lookedUp === proxy.host;
  const wasDialled = clues.dialled !== undefined && (logged?.dialledPort ?? proxy.port) === proxy.port;
  if (kind !== "proxy-unreachable" || !hasProxy || !(lacksName || wasDialled)) return [];
  const sign = { shows: "No answer, or the name does not resolve" };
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
  return proxy.basis === "option" ? [dead] : [dead, retired(evidence, dead)];
};
