import { checkKeys, listOf } from "./checks.js";
import { coversPort, type Destination, matches, parsePattern, type Pattern } from "./pattern.js";
import { checkRefusalMode, type RefusalMode } from "./refusal-modes.js";
import { checkFilter, describeScope, passes, type ReadRequest, type RequestFilter } from "./request-filter.js";

/** With a method or a path, a rule judges only requests that the proxy can read. */
export interface ProxyRule extends RequestFilter {
  action: "allow" | "deny";
  pattern: string;
  refusal?: RefusalMode;
}

export interface Policy {
  /** The last rule that matches decides. */
  rules: ProxyRule[];
  otherwise: "allow" | "deny";
  /** For `otherwise`, and for rules that name none. The default is "403". */
  refusal?: RefusalMode;
}

export interface Subject extends Destination {
  /** Missing for a CONNECT. */
  request?: ReadRequest;
  /** Whether this is a CONNECT whose requests will be decrypted, and judged one by one. */
  intercepted?: boolean;
}

export type Ruling = { decision: "allowed"; rule: string } | { decision: "denied"; rule: string; refusal: RefusalMode };

interface CheckedRule {
  rule: ProxyRule;
  pattern: Pattern;
  ruling: Ruling;
}

/** The list is repeated in the record of each request that no rule matches. */
const mostListed = 20;

export function describeRule(rule: ProxyRule): string {
  return `${rule.action} ${describeScope(rule.pattern, rule)}${rule.refusal ? ` with ${rule.refusal}` : ""}`;
}

/** Checked rules. They never change, so a request keeps those that it began under. */
export class RuleSet {
  readonly #rules: CheckedRule[];
  readonly #otherwise: Ruling;

  constructor({ rules, otherwise, refusal = "403" }: Policy) {
    checkRefusalMode(refusal);
    this.#rules = listOf("rules", rules).map((rule) => checkRule(rule, refusal));
    const listed = this.#rules.slice(0, mostListed).map(({ ruling }) => ruling.rule);
    const rest = this.#rules.length > mostListed ? ` and ${this.#rules.length - mostListed} more` : "";
    const reason = listed.length > 0 ? `no rule matched: ${listed.join(", ")}${rest}` : "there are no rules";
    this.#otherwise = rulingFor(otherwise, `${otherwise} by default (${reason})`, refusal);
  }

  decide(subject: Subject): Ruling {
    return this.#rules.findLast((rule) => decides(rule, subject))?.ruling ?? this.#otherwise;
  }

  /** Whether resolving the host could change which rule decides. */
  dependsOnAddress(subject: Subject): boolean {
    const byName = this.#rules.findLastIndex((rule) => decides(rule, subject));
    return this.#rules
      .slice(byName + 1)
      .some(
        ({ rule, pattern }) =>
          pattern.kind === "network" && coversPort(pattern, subject.port) && concerns(rule, subject),
      );
  }
}

function decides({ rule, pattern }: CheckedRule, subject: Subject): boolean {
  return matches(pattern, subject) && concerns(rule, subject);
}

function concerns(rule: ProxyRule, { request, intercepted }: Subject): boolean {
  // A request can be allowed only if the tunnel that carries it is.
  if (!request && intercepted && rule.action === "allow") return true;
  return passes(rule, request);
}

function checkRule(rule: ProxyRule, refusal: RefusalMode): CheckedRule {
  checkKeys("rule", rule, ["action", "pattern", "refusal", "method", "path"]);
  const pattern = parsePattern(rule.pattern);
  checkFilter(rule);
  checkRefusalMode(rule.refusal);
  if (rule.action === "allow" && rule.refusal) {
    throw new Error(`Bad proxy rule "${describeRule(rule)}": only a deny rule takes a refusal.`);
  }
  return { rule: { ...rule }, pattern, ruling: rulingFor(rule.action, describeRule(rule), rule.refusal ?? refusal) };
}

function rulingFor(action: string, rule: string, refusal: RefusalMode): Ruling {
  if (action === "allow") return { decision: "allowed", rule };
  if (action === "deny") return { decision: "denied", rule, refusal };
  throw new Error(`Bad proxy action ${JSON.stringify(action)}: use "allow" or "deny".`);
}
