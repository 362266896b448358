import type { NetworkKind } from "./network.js";

/** The proxy speaks SOCKS where the files say HTTP, or the other way round. */
export const socks: NetworkKind = ({ kind, hasProxy, setup: { network } }) => {
  if (kind !== "proxy-wrong-protocol" || !hasProxy) return [];
  const proxy = { ...network.proxy, socks: !network.proxy.socks };
  return [{ words: proxy.socks ? "a SOCKS proxy" : "an HTTP proxy", network: { ...network, proxy } }];
};
