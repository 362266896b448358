import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";
import { parsePattern, type Pattern } from "../../../../proxy/pattern.js";
import { describeRule, RuleSet, type Policy } from "../../../../proxy/rules.js";

// A parsed name holds only letters, digits, "_", "-" and ".". Behind a "^" it cannot be taken for an option either.
const namePrefixes = { host: "^", subdomains: "^.*\\.", domain: "^(.*\\.)?" };

function network(address: string, bits: number): string {
  // Squid takes either /0 for every address of both families.
  if (bits === 0) return isIPv4(address) ? "ipv4" : "ipv6";
  const family = isIPv4(address) ? ipaddr.IPv4 : ipaddr.IPv6;
  return `${family.networkAddressFromCIDR(`${address}/${bits}`).toString()}/${bits}`;
}

/** The port comes first, so that a rule for another port causes no look-up. */
function conditionsOf(pattern: Pattern): string[] {
  const port = pattern.port === undefined ? [] : [`port ${pattern.port}`];
  if (pattern.kind === "any") return port;
  if (pattern.kind === "network") return [...port, `dst ${network(pattern.address, pattern.bits)}`];
  return [...port, `dstdom_regex -n ${namePrefixes[pattern.kind]}${pattern.name.replaceAll(".", "\\.")}$`];
}

function ruleLines(name: string, action: string, conditions: string[], words: string): string[] {
  const acls = [...conditions, `annotate_transaction rule=${Buffer.from(words).toString("hex")}`];
  const names = acls.map((_, index) => `${name}_${index}`).join(" ");
  return [
    ...acls.map((acl, index) => `acl ${name}_${index} ${acl}`),
    ...(action === "allow"
      ? [`http_access deny ${names} resolves !reachable`, `http_access allow ${names}`]
      : [`http_access deny ${names}`]),
  ];
}

/** Our rules in Squid's words. Each notes itself, in hex, for the access log. */
export function accessLines(policy: Policy, reachable: readonly string[]): string[] {
  const rules = policy.rules.map((rule, index) =>
    ruleLines(`rule${index}`, rule.action, conditionsOf(parsePattern(rule.pattern)), describeRule(rule)),
  );
  const { rule: byDefault } = new RuleSet(policy).decide({ host: "", port: 0 });
  return [
    "acl resolves dst all",
    ...reachable.filter((address) => isIPv4(address)).map((address) => `acl reachable dst ${address}`),
    // An address outside the lab is not forbidden: there is no way to it.
    "deny_info 503:ERR_CONNECT_FAIL reachable",
    // In Squid the first match wins.
    ...rules.reverse().flat(),
    ...ruleLines("otherwise", policy.otherwise, [], byDefault),
  ];
}
