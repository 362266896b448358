import type { NetworkKind } from "./network.js";

export const unreachableProxy: NetworkKind = ({ kind, hasProxy, clues, setup: { network } }) => {
  const { proxy } = network;
  if (kind !== "proxy-unreachable" || !hasProxy) return [];
  if (clues.lookedUp === proxy.host)
    return [
      {
        words: "a DNS server that cannot resolve the proxy's hostname",
        network: { ...network, unresolved: [proxy.host] },
      },
    ];
  if (!clues.dialled) return [];
  return [
    {
      words: `no proxy that the node can reach at ${proxy.host}:${proxy.port}`,
      network: { ...network, proxy: { ...proxy, down: true } },
      lastResort: true,
    },
  ];
};
