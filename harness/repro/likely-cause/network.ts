import type { Step } from "../../evidence/results.js";
import { sameLogin, type ProxyUrl } from "../../formats/proxy-url.js";
import type { PullRecord } from "../../lab/pull-record.js";
import type { Network } from "../../diagnosis/setup.js";

/** The lab's real network, in `repro`'s terms. `used` is the proxy as the fetcher's variables name it. */
export function networkAtPull({ network, machine }: PullRecord, pull: Step, used?: ProxyUrl): Network {
  const { name, address, port, config } = network.proxies[0]!;
  const { logins = [], rules, otherwise, intercept, tls } = config;
  const blocked = pull.traffic.findLast(({ seenBy, blocked }) => seenBy === "proxy" && blocked);
  const noRuleMatched = blocked && !blocked.faults?.length && blocked.rule?.includes("no rule matched");
  const nodesAnswers = new Map(network.dns.filter(({ asker }) => asker !== "proxy").map((one) => [one.name, one]));
  return {
    egress: network.nodes.find((node) => node.name === machine.name)!.egress,
    // The proxy answers to its address too, and to each of its logins.
    proxy: {
      host: used?.host === address ? address : name,
      port,
      tls: tls !== undefined,
      login: logins.find((login) => sameLogin(login, used?.login)) ?? logins[0],
      basis: "option",
    },
    internal: network.hosts.filter(({ direct }) => direct === "open").map((host) => host.name),
    allow: otherwise === "deny" && noRuleMatched ? rules.map(({ pattern }) => pattern) : undefined,
    // A certificate that the node refused elsewhere is a registry's own.
    intercept: intercept !== undefined && blocked !== undefined,
    unresolved: [...nodesAnswers.values()].filter(({ answer }) => typeof answer === "string").map((one) => one.name),
    tokenHost: pull.message.includes("failed to authorize") ? blocked?.host : undefined,
  };
}
