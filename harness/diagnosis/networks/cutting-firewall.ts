import type { NetworkKind } from "./network.js";

/** It lets a direct connection open, and then cuts or starves it. To the node's files it is a closed firewall. */
export const cuttingFirewall: NetworkKind = ({ kind, logged, failed, setup: { network } }) => {
  if ((kind !== "connection-cut" && kind !== "tls-timeout") || !logged?.url || failed.side !== "outside") return [];
  const other = kind === "tls-timeout" ? "Too large an MTU" : "A fault on the way to the registry";
  return [
    {
      words: "a firewall that breaks off direct connections",
      network: { ...network, egress: "reject" },
      doubt: `The lab's firewall refuses the connection, while the customer's lets it open and then breaks it off. ${other} gives the same error.`,
    },
  ];
};
