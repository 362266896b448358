import type { NetworkKind } from "./network.js";

/** The host could be reached, if its name resolved. */
export const noName: NetworkKind = ({ kind, logged, failed, hasProxy, setup: { network } }) => {
  if (kind !== "dns-failure" || (failed.side === "outside" && hasProxy)) return [];
  const orProxy = failed.side === "inside" ? "" : " If only a proxy can resolve outside names, give it with --proxy.";
  const resolver = /lookup \S+ on (\S+):53: .*(?:i\/o timeout|refused|unreachable)/.exec(logged?.message ?? "")?.[1];
  const isDefault = resolver === "[::1]" || resolver === "127.0.0.1";
  const why = resolver
    ? `The DNS server at ${resolver} did not answer at all${isDefault ? ". That address is the default when /etc/resolv.conf is missing or names no server" : ""}, and the log cannot tell why.`
    : "The log cannot tell whether the name is mistyped, is missing from DNS, or was asked of the wrong DNS server.";
  return [
    {
      words: `a DNS server that cannot resolve ${failed.host}`,
      network: { ...network, internal: [...network.internal, failed.name], unresolved: [failed.host] },
      doubt: why + orProxy,
      sign: { shows: "The proxy cannot reach the registry either" },
    },
  ];
};
