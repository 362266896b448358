// What the node's own evidence shows, with no experiment. `explain` prints this, and `repro` starts from it.
import { excerpt } from "../../evidence/excerpt.js";
import { firstOfEach } from "../../evidence/groups-of.js";
import type { Case } from "../case.js";
import { tablesWords } from "../causes/table/signs.js";
import { originalPlace } from "../edit/files.js";
import { mirrorLines } from "../edit/mirrors.js";
import type { Finding, Unexplained } from "../findings.js";
import { identityOf, isPublicRegistry, type LoggedFailure } from "../read/log/index.js";
import { unknownDespite } from "../sanitize/left-out.js";
import { checkedFindings } from "./checked.js";
import { accountsFor, failedSteps } from "./failed-steps.js";
import { getsImage } from "./probe-signs.js";
import { settling, statedBy } from "./stated.js";
import { suspectedSettings } from "./suspects.js";

const longestError = 1000;

/** The cause that settles the error to explain, so that no guess about the files or the network may take its place. */
export function statedCause(known: Case): Finding | undefined {
  const { logged, errors, evidence, faults, certain } = known;
  if (faults.explaining?.basis === "seen") return faults.explaining;
  const stated = logged && settling(logged, errors, evidence.hasProxy);
  // The error does not tell whether the node has no client certificate, or has one in the wrong place.
  if (stated?.code === "client-certificate" && checkedFindings(known).some(({ file }) => file)) return undefined;
  return stated && certain.find(({ code }) => code === stated.code);
}

/** Whether an error states it beyond doubt or the probe saw it, so that no lab can speak against it. */
export function isStated({ certain, probeFindings }: Case, { code }: Finding): boolean {
  return [...certain, ...probeFindings].some((one) => one.code === code && one.basis === "seen");
}

/** Only a check of the files finds a change to make, so any other cause gets the table's fix. */
function withTablesFix<Found extends Finding>({ setup }: Case, finding: Found): Found {
  const { fix } = tablesWords(finding.code);
  return fix ? { ...finding, before: setup, remedy: { setup, caveats: [fix] } } : finding;
}

/** The checks' findings among those of the probe and the unknown settings, by the strength of their evidence. */
function foundIn(known: Case): Finding[] {
  const { probe } = known.probed;
  const isWayClear = probe !== undefined && getsImage(probe);
  const checked = checkedFindings(known);
  const probed = known.probeFindings.map((finding) => withTablesFix(known, finding));
  const seen = [...probed, ...checked].filter(({ basis }) => basis === "seen");
  // The checks can only guess at a network that the lab cannot build.
  if (probe && !known.probed.possible && probed[0]?.basis === "seen") return seen;
  const suspected =
    seen.length > 0 ? [] : suspectedSettings(known, isWayClear).map((finding) => withTablesFix(known, finding));
  const ranked = [
    ...seen,
    ...checked.filter(({ file }) => file),
    ...probed.filter(({ agrees }) => agrees),
    ...(isWayClear ? suspected : []),
    ...checked,
    ...probed.filter(({ atLayer }) => atLayer || !known.logged),
    ...suspected,
  ];
  return firstOfEach(ranked, ({ code, file, line }) => [code, file, line]);
}

/** Where nothing shows that a proxy exists, "no proxy is set" ranks below a slip and below the error's plain reading. */
export function guessedProxyLast({ logged, evidence }: Case, findings: Finding[]): Finding[] {
  const plain = logged && statedBy(logged);
  const leads = ({ code, file, basis }: Finding): boolean =>
    code === plain?.code || (file !== null && basis === "seen");
  if (evidence.hasProxy || !findings.some(leads)) return findings;
  return findings.toSorted((one, other) => Number(one.code === "no-proxy-set") - Number(other.code === "no-proxy-set"));
}

/** The plain reading of a mirror's error points to the line that names the mirror. */
function plainReadingOf({ logged, evidence: { failed }, setup }: Case): Finding | undefined {
  const plain = logged && statedBy(logged);
  const [place] = failed.role === "mirror" ? mirrorLines(setup.files, failed.name) : [];
  return plain && { ...plain, ...(place && originalPlace(place.file, place.line)) };
}

/** The likeliest first. Sound files with no error have none. */
export function findingsOf(known: Case): Finding[] {
  const { logged, certain } = known;
  const triedHosts = logged?.host ? [logged.host] : undefined;
  const withFix = (finding: Finding): Finding => withTablesFix(known, { ...finding, triedHosts });
  const settled = statedCause(known);
  if (settled) return [settled, ...certain.filter(({ code }) => code !== settled.code)].map(withFix);
  const checked = foundIn(known);
  const guess = known.faults.explaining ?? (checked[0]?.basis === "seen" ? undefined : plainReadingOf(known));
  const guesses =
    guess && !checked.some(({ code }) => code === guess.code) ? [{ ...guess, basis: "likely" as const }] : [];
  return guessedProxyLast(known, [...checked, ...[...guesses, ...certain].map(withFix)]);
}

/** Whether one fault explains both errors: they are alike, or they fail as any public host would. */
function isSameFailure(one: LoggedFailure, other: LoggedFailure): boolean {
  const errors = [one, other];
  if (identityOf({ ...one, host: one.host ?? other.host }) === identityOf({ ...other, host: other.host ?? one.host }))
    return true;
  if (errors.every(({ stage }) => stage === "start-up")) return errors.some(({ kind }) => kind !== "config-invalid");
  if (one.kind === other.kind && /^proxy-(unreachable|not-tls|auth-required)$/.test(one.kind)) return true;
  return errors.every(
    ({ route, host = "" }) => route === "direct" && (one.host === other.host || isPublicRegistry(host)),
  );
}

/** What no finding accounts for. A finding from the lab or the checks is taken to explain `known.logged`. */
export function unexplainedBy(known: Case, findings: readonly Finding[]): Unexplained[] {
  const { logged, customer } = known;
  const settled = statedCause(known);
  const aside = known.certain.filter(({ code }) => code !== settled?.code);
  const ofPull = findings.filter(({ code }) =>
    settled ? code === settled.code : !aside.some((one) => one.code === code),
  );
  const isAccounted = (error: LoggedFailure): boolean =>
    findings.some(({ code }) => code === statedBy(error)?.code) ||
    (logged !== undefined && ofPull.length > 0 && isSameFailure(logged, error));
  // Docker and the containerd beneath it may both log one failure.
  const ofOthers = (customer.otherRuntimesErrors ?? []).filter(
    (other) => !known.errors.some(({ message }) => message.includes(other.message)),
  );
  const errors = [...known.errors.filter((error) => !isAccounted(error)), ...ofOthers].map(({ source, message }) => ({
    source,
    text: excerpt(message, longestError),
  }));

  const { probe } = known.probed;
  const steps = (probe ? failedSteps(probe) : [])
    .filter((step) => !ofPull.some((finding) => accountsFor(finding, step)))
    .map(({ source, text }) => ({ source, text }));
  const faults = known.faults.standing
    .filter(({ code }) => !findings.some((finding) => finding.code === code))
    .map(({ explanation }) => ({ source: "the facts of the machine", text: explanation }));
  const isBlamed = ({ source }: Unexplained): boolean => source === `${settled?.file}:${settled?.line}`;
  return [...errors, ...steps, ...faults, ...unknownDespite(known, findings).filter((one) => !isBlamed(one))];
}
