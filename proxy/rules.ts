import type { Endpoint } from "./address.js";
import { coversPort, type Destination, matches, parsePattern, type Pattern } from "./pattern.js";

export interface Rule {
  action: "allow" | "deny";
  pattern: string;
}

export interface ProxyConfig {
  /** The last rule that matches decides. */
  rules: Rule[];
  otherwise: "allow" | "deny";
}

export interface Ruling {
  decision: "allowed" | "denied";
  rule: string;
}

export function describeRule({ action, pattern }: Rule): string {
  return `${action} ${pattern}`;
}

/** A checked configuration. It never changes, so a request keeps the rules that it began under. */
export class RuleSet {
  readonly #rules: { pattern: Pattern; ruling: Ruling }[];
  readonly #otherwise: Ruling;

  constructor({ rules, otherwise }: ProxyConfig) {
    this.#rules = rules.map((rule) => ({
      pattern: parsePattern(rule.pattern),
      ruling: { decision: decisionFor(rule.action), rule: describeRule(rule) },
    }));
    const reason = rules.length === 0 ? "there are no rules" : `no rule matched: ${rules.map(describeRule).join(", ")}`;
    this.#otherwise = { decision: decisionFor(otherwise), rule: `${otherwise} by default (${reason})` };
  }

  decide(destination: Destination): Ruling {
    return this.#rules.findLast(({ pattern }) => matches(pattern, destination))?.ruling ?? this.#otherwise;
  }

  /** Whether resolving the host could change which rule decides. */
  dependsOnAddress(target: Endpoint): boolean {
    const byName = this.#rules.findLastIndex(({ pattern }) => matches(pattern, target));
    return this.#rules
      .slice(byName + 1)
      .some(({ pattern }) => pattern.kind === "network" && coversPort(pattern, target.port));
  }
}

function decisionFor(action: string): Ruling["decision"] {
  if (action === "allow") return "allowed";
  if (action === "deny") return "denied";
  throw new Error(`Bad proxy action ${JSON.stringify(action)}: use "allow" or "deny".`);
}
