// What the node's own evidence shows, with no experiment. `explain` prints this, and `repro` starts from it.
import { excerpt } from "../../evidence/excerpt.js";
import { groupsOf } from "../../evidence/groups-of.js";
import type { Case } from "../case.js";
import type { Finding, Unexplained } from "../findings.js";
import { cluesIn, directFailures, isPublicRegistry, type LoggedFailure } from "../read/log/index.js";
import { checkedFindings } from "./checked.js";
import { failedSteps } from "./failed-probe.js";
import { statedBy } from "./stated.js";

const longestError = 1000;

const errorsOf = ({ logged }: Case): LoggedFailure[] => (logged ? [logged] : []);

/** The causes that the node's errors state beyond doubt, those of the error to explain first. */
function statedFindings(known: Case): Finding[] {
  const { logged, evidence } = known;
  const stated = [...(logged ? [logged] : []), ...errorsOf(known)].flatMap((error) => {
    const finding = statedBy(error);
    // A node behind a proxy needs no resolver, so a look-up of the registry may be the fault itself.
    const isBeside = finding?.code === "no-resolver" && error.kind === "dns-failure" && evidence.hasProxy;
    return finding?.basis === "seen" && !isBeside ? [finding] : [];
  });
  return groupsOf(stated, ({ code }) => code).map(([first]) => first);
}

/** The finding that settles the error to explain, so that no guess about the files or the network may take its place. */
export function statedCause(known: Case): Finding | undefined {
  const { logged } = known;
  if (!logged) return undefined;
  const wanted = logged.kind === "registry-unauthorized" ? "credential-provider-failed" : undefined;
  return statedFindings(known).find(({ code }) => code === statedBy(logged)?.code || code === wanted);
}

/** The likeliest first. Sound files with no error have none. */
export function findingsOf(known: Case): Finding[] {
  const stated = statedFindings(known);
  const settled = statedCause(known);
  if (settled) return [settled, ...stated.filter(({ code }) => code !== settled.code)];
  const checked = checkedFindings(known);
  const guess = known.logged && checked[0]?.basis !== "seen" ? statedBy(known.logged) : undefined;
  const isNew = guess && !checked.some(({ code }) => code === guess.code);
  return [...checked, ...(isNew ? [{ ...guess, basis: "likely" as const }] : []), ...stated];
}

/** One fault gives both: they are alike, and either are about one host or would be the same for any public one. */
function isSameFailure(one: LoggedFailure, other: LoggedFailure): boolean {
  const errors = [one, other];
  const hosts = errors.map((error) => cluesIn(error).target?.host);
  const isDirect = errors.every(({ kind }) => directFailures.includes(kind));
  if (one.kind === "unknown" || (one.kind !== other.kind && !isDirect)) return one.message === other.message;
  if (hosts[0] === hosts[1] || /^proxy-(unreachable|not-tls|auth-required)$/.test(one.kind)) return true;
  return isDirect && hosts.every((host) => isPublicRegistry(host ?? ""));
}

/** What stands in the way of `works` and `proved`. A finding from the lab or the checks is taken to be of `known.logged`. */
export function unexplainedBy(known: Case, findings: readonly Finding[]): Unexplained[] {
  const { logged, customer } = known;
  const settled = statedCause(known);
  const aside = statedFindings(known).filter(({ code }) => code !== settled?.code);
  const ofPull = findings.filter(({ code }) =>
    settled ? code === settled.code : !aside.some((one) => one.code === code),
  );
  const isAccounted = (error: LoggedFailure): boolean =>
    findings.some(({ code }) => code === statedBy(error)?.code) ||
    (logged !== undefined && ofPull.length > 0 && isSameFailure(logged, error));
  const errors = errorsOf(known)
    .filter((error) => !isAccounted(error))
    .map(({ line, message }) => ({ source: `the log, line ${line}`, text: excerpt(message, longestError) }));

  const isUsed = known.probed.possible ?? known.probed.obstacle;
  const steps = (customer.probe && isUsed ? failedSteps(customer.probe) : [])
    .filter(({ otherHost = "" }) => !ofPull.some(({ explanation }) => explanation.includes(otherHost)))
    .map(({ source, text }) => ({ source, text }));
  return [...errors, ...steps, ...known.unexplained];
}
