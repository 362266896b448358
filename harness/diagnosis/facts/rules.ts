// Follows a new connection of the daemon's through the rules of nft, iptables or `ip rule`.
import type { FactLine } from "./facts.js";
import { prefixHolding, type Hop } from "./reading.js";

/** Undefined means that there is no telling. */
type Truth = boolean | undefined;

interface FirewallRule {
  at: FactLine;
  conditions: string;
  /** In lower case. A jump has the name of its chain in `to`. */
  verdict: string;
  to?: string;
}

interface Chain {
  rules: FirewallRule[];
  /** The node's own packets pass through it. */
  isOutput?: boolean;
  /** The line that makes it drop whatever no rule accepts. */
  dropsBy?: FactLine;
}

export type Chains = Map<string, Chain>;

export interface Block {
  at: FactLine;
  verdict: string;
  isSure: boolean;
}

const deepestJump = 10;
const list = String.raw`(!= )?(\{[^}]*\}|\S+)`;
const portNames: Record<string, string> = { https: "443", http: "80", domain: "53" };

function hasAddress(item: string, { address }: Hop): Truth {
  if (/^(0\.0\.0\.0\/0|all)$/.test(item)) return !address?.includes(":");
  if (!address) return item.includes(":") || item.startsWith("127.") ? false : undefined;
  return /^[\da-f.:/]+$/i.test(item) ? prefixHolding(item, address) !== undefined : undefined;
}

function hasPort(item: string, { port }: Hop): Truth {
  const [, low, high = low] = /^(\d+)(?:[-:](\d+))?$/.exec(portNames[item] ?? item) ?? [];
  return low === undefined ? undefined : port >= Number(low) && port <= Number(high);
}

const hasProtocol = (item: string, { isUdp }: Hop): Truth => item === "all" || item === (isUdp ? "udp" : "tcp");

/** The words that open a condition in the three syntaxes, and whether one item of its list holds. */
const tests: [RegExp, (item: string, hop: Hop) => Truth][] = [
  [/ip6? daddr|-d|to/, hasAddress],
  [/from/, (item, hop) => (/^(all|::\/0)$/.test(item) ? hasAddress(item, hop) : undefined)],
  [/(?:th )?dport|--dports?/, hasPort],
  [/meta l4proto|ip protocol|ipproto|-p/, hasProtocol],
  [/ct state|--(?:ct)?state/, (item) => item.toLowerCase() === "new"],
  [/oif(?:name)?|-o/, (item, { address = "" }) => (/^"?lo"?$/.test(item) ? address.startsWith("127.") : undefined)],
  [/(?:meta )?skuid|--uid-owner/, (item) => /^"?(0|root)\b/.test(item)],
];
const conditionTests = tests.map(([words, test]) => ({
  pattern: new RegExp(`(?<=^| )(! )?(?:${words.source}) ${list}`, "g"),
  test,
}));
/** These count, log or name something, and decide nothing. */
const idleWords = /(?<=^| )(counter( packets \d+ bytes \d+)?|log( prefix "[^"]*")?|-m \w+)(?= |$)/g;

function holds({ conditions }: FirewallRule, hop: Hop): Truth {
  const truths: Truth[] = [];
  let rest = conditions.replace(/^(.* )?(tcp|udp|icmp\S*) (?=dport|type)/, "$1-p $2 ");
  for (const { pattern, test } of conditionTests) {
    rest = rest.replace(pattern, (_, not: string | undefined, differs: string | undefined, items: string) => {
      const each = (items.match(/[^{}, ]+/g) ?? []).map((item) => test(item, hop));
      const any = each.includes(true) || (each.includes(undefined) ? undefined : false);
      truths.push(any !== undefined && (not ?? differs) ? !any : any);
      return "";
    });
  }
  if (truths.includes(false)) return false;
  return truths.includes(undefined) || rest.replace(idleWords, "").trim() !== "" ? undefined : true;
}

function blockIn(start: Chain, chains: Chains, hop: Hop): Block | undefined {
  let mayHavePassed = false;
  let guess: Block | undefined;
  const walk = (chain: Chain | undefined, isReached: boolean, depth: number): Block | "accepted" | undefined => {
    for (const rule of depth < deepestJump ? (chain?.rules ?? []) : []) {
      const { at, verdict, to, conditions } = rule;
      const truth = holds(rule, hop);
      if (truth === false) continue;
      const applies = truth === true && isReached;
      if (to !== undefined) {
        const outcome = walk(chains.get(to), applies, depth + 1);
        if (outcome) return outcome;
      } else if (verdict === "accept" || verdict === "return") {
        if (truth && verdict === "return") return undefined;
        if (applies) return "accepted";
        mayHavePassed = true;
      } else if (applies) return { at, verdict, isSure: !mayHavePassed };
      else if (conditions.split(/[ ,/]/).some((word) => word === hop.address || word === `${hop.port}`))
        guess ??= { at, verdict, isSure: false };
    }
    return undefined;
  };
  const outcome = walk(start, true, 0);
  if (outcome) return outcome === "accepted" ? guess : outcome;
  return start.dropsBy ? { at: start.dropsBy, verdict: "drop", isSure: !mayHavePassed } : guess;
}

/** A packet must pass every chain, so any one of them can stop it. */
export function blocksIn(chains: Chains, hop: Hop): Block[] {
  return [...chains.values()].flatMap((chain) => (chain.isOutput && blockIn(chain, chains, hop)) || []);
}

function chainNamed(chains: Chains, name: string): Chain {
  if (!chains.has(name)) chains.set(name, { rules: [] });
  return chains.get(name)!;
}

/** The output of `iptables-save`. Only its filter table rejects. */
export function readIptables(lines: readonly FactLine[]): Chains {
  const chains: Chains = new Map();
  let table = "*filter";
  for (const at of lines) {
    if (at.text.startsWith("*")) table = at.text;
    if (table !== "*filter") continue;
    if (at.text.startsWith(":OUTPUT DROP")) chainNamed(chains, "OUTPUT").dropsBy = at;
    const [, name, conditions = "", target = ""] = /^-A (\S+) ?(.*?) -[jg] (\S+)/.exec(at.text) ?? [];
    const to = /^(ACCEPT|RETURN|DROP|REJECT)$/.test(target) ? undefined : target;
    if (name) chainNamed(chains, name).rules.push({ at, conditions, verdict: target.toLowerCase(), to });
  }
  chainNamed(chains, "OUTPUT").isOutput = true;
  return chains;
}

/** The output of `nft list ruleset`, or a file that is laid out like it. */
export function readNft(lines: readonly FactLine[], isIpv6: boolean): Chains {
  const chains: Chains = new Map();
  let [table, chain]: [string, Chain?] = [""];
  for (const at of lines) {
    const text = at.text.replace(/\s+/g, " ");
    const [, opens, name = ""] = /^(table|chain|set|map) (.+?) ?\{/.exec(text) ?? [];
    if (opens === "table") table = name;
    if (opens) chain = opens === "chain" ? chainNamed(chains, `${table} ${name}`) : undefined;
    if (!chain) continue;
    if (/type filter hook (output|postrouting)/.test(text))
      chain.isOutput = table.startsWith("inet ") || table.startsWith("ip6 ") === isIpv6;
    if (/\bpolicy drop\b/.test(text)) chain.dropsBy = at;
    if (opens || /\b(hook|policy) /.test(text)) continue;
    const [, conditions = "", verdict, to] =
      /^(.*?)(?<=^| )(accept|return|drop|reject|vmap|(?:jump|goto) (\S+))(?= |;|$)/.exec(text) ?? [];
    // A map of verdicts is not followed, so whatever meets one may be accepted.
    if (verdict === "vmap") chain.rules.push({ at, conditions: verdict, verdict: "accept" });
    else if (verdict) chain.rules.push({ at, conditions, verdict, to: to && `${table} ${to}` });
  }
  return chains;
}

/** The output of `ip rule`. The main table is taken to have a route, and any other may have one. */
export function readRoutingRules(lines: readonly FactLine[]): Chains {
  const rules = lines.flatMap((at): FirewallRule[] => {
    const [, conditions = "", verdict, table] =
      /^\d+:\s+(.*?) (prohibit|blackhole|unreachable|lookup (\S+))/.exec(at.text) ?? [];
    if (!verdict || table === "local") return [];
    const isCertain = table === undefined || (table === "main" && !at.text.includes("suppress"));
    return [{ at, conditions: isCertain ? conditions : `${conditions} lookup`, verdict: table ? "accept" : verdict }];
  });
  return new Map([["rules", { rules, isOutput: true }]]);
}
