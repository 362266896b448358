import { counted } from "../../evidence/counted.js";
import { excerpt } from "../../evidence/excerpt.js";
import { redact } from "../../formats/secrets/redactor.js";
import { anyVersion } from "../../evidence/results.js";
import { groupsOf } from "../../evidence/groups-of.js";
import type { Catalogue, Failure } from "../../evidence/catalogue.js";
import { logText } from "../../evidence/log-text.js";
import { shellWords } from "../../support/shell-words.js";
import type { FindingsJson } from "../answer/schema.js";
import { bases } from "../findings.js";
import { causesOfComplaint, likelyCauses, type LogCause } from "./causes.js";
import { surroundingsIn } from "./clues.js";
import { findComplaints } from "../read/log/complaints.js";
import { findFailures } from "../read/log/failures.js";
import type { LoggedFailure } from "../read/log/logged-failure.js";
import { identityOf } from "../read/log/parse-error.js";
import { findGap } from "../read/log/gap.js";

const usualLimits = { findings: 10, causes: 4, images: 3 };
const longestMessage = 1000;

function shown(text: string): string {
  return excerpt(redact(text), longestMessage);
}

function whereIn(group: readonly [{ line: number }, ...unknown[]]): string {
  return group.length === 1
    ? `once, on line ${group[0].line}`
    : `${group.length} times, first on line ${group[0].line}`;
}

function commandFor({ file, scenario, versions }: Failure): string {
  const version = versions.includes("1.7") ? "1.7" : versions.at(-1);
  const choice = version === undefined || version === anyVersion ? [] : ["--containerd", version];
  return shellWords(["pullrig", "run", file, "--scenario", scenario, ...choice]);
}

function scenarioLines({ shownBy, standIn }: LogCause): string[] {
  if (!shownBy) return [];
  const label = standIn ? `To see it happen, with ${standIn} as a stand-in` : "To see it happen";
  return [`      ${label}: ${commandFor(shownBy)}`];
}

function causeLines(one: LogCause, index: number): string[] {
  return [`  ${`${index + 1}.`.padEnd(3)} ${shown(one.explanation)}`, `      Fix: ${one.fix}`, ...scenarioLines(one)];
}

function causesSection(causes: readonly LogCause[], limit: number): string[] {
  if (causes.length === 0) return ["  pullrig knows no cause for this message."];
  return [
    causes[0]!.basis === "seen"
      ? "  Cause, as the log states it:"
      : causes.length === 1
        ? "  Likely cause:"
        : "  Likely causes, the best match first:",
    ...causes.slice(0, limit).flatMap(causeLines),
    ...(causes.length > limit ? [`  --all shows ${counted(causes.length - limit, "more cause")}.`] : []),
  ];
}

function imagesLine(group: readonly QuotedLine[], limit: number): string[] {
  const images = [...new Set(group.flatMap(({ image }) => image ?? []))];
  const more = images.length > limit ? ` and ${images.length - limit} more` : "";
  return images.length === 0 ? [] : [`  Image: ${images.slice(0, limit).map(shown).join(", ")}${more}`];
}

/** One distinct failure or complaint of a log. */
interface LogSection {
  title: string;
  entries: [QuotedLine, ...QuotedLine[]];
  causes: () => LogCause[];
}

type QuotedLine = Pick<LoggedFailure, "line" | "message" | "image">;

function sectionsOf(
  log: string,
  catalogue: Catalogue,
  logged = findFailures(log),
): { failures: LogSection[]; complaints: LogSection[]; gap?: string } {
  const complaints = findComplaints(log);
  const surroundings = surroundingsIn(log, logged, complaints);
  return {
    failures: groupsOf(logged, identityOf).map((entries) => {
      const failure = entries.find(({ client }) => client) ?? entries.find(({ runtimes }) => runtimes) ?? entries[0];
      const causes = (): LogCause[] => likelyCauses(failure, surroundings, catalogue);
      return { title: failure.kind, entries, causes };
    }),
    complaints: groupsOf(complaints, ({ message }) => message).map((entries) => ({
      title: "systemd ignored a setting",
      entries,
      causes: () => causesOfComplaint(entries[0], catalogue),
    })),
    gap: findGap(log, logged),
  };
}

/** What `explain --json` prints for a log alone. It is redacted. */
export function logFindings(log: string, catalogue: Catalogue, logged?: LoggedFailure[]): FindingsJson {
  const { failures, complaints, gap } = sectionsOf(log, catalogue, logged);
  const sections = [...failures, ...complaints].map(({ entries: [first], causes }) => ({ first, causes: causes() }));
  const all = sections.flatMap(({ causes }) => causes).sort((a, b) => bases.indexOf(a.basis) - bases.indexOf(b.basis));
  const open = sections.filter(({ causes }) => causes.length === 0).map(({ first }) => first);
  return {
    findings: groupsOf(all, ({ explanation }) => explanation).map(([{ code, basis, explanation, fix, shownBy }]) => ({
      code,
      file: null,
      line: null,
      explanation: shown(explanation),
      basis,
      fix: { diff: "", instructions: [fix], steps: [], command: "" },
      scenario: shownBy && commandFor(shownBy),
    })),
    unexplained: [
      ...open.map(({ line, message }) => ({ source: `the log, line ${line}`, text: shown(message) })),
      ...(gap ? [{ source: "the log", text: gap }] : []),
    ],
  };
}

/** What `explain` prints for a log alone. It is redacted, and safe for a terminal. */
export function explainLog(log: string, catalogue: Catalogue, all = false, logged?: LoggedFailure[]): string {
  if (log.trim() === "") return "Found nothing to explain: the log is empty.";
  const limits = all ? { findings: Infinity, causes: Infinity, images: Infinity } : usualLimits;
  const { failures, complaints, gap } = sectionsOf(log, catalogue, logged);
  if (failures.length + complaints.length === 0 && gap) return logText(`Found no reason for a failure.\n\n${gap}`);
  if (failures.length + complaints.length === 0)
    return "Found no pull failure in this log. Pull failures appear in the journals of the runtime and the kubelet (`journalctl -u containerd -u kubelet`), and in `kubectl describe pod`.";

  const sections = [failures, complaints]
    .flatMap((some) => some.slice(0, limits.findings))
    .map(({ title, entries, causes }) => [
      `${title}: ${whereIn(entries)}`,
      `  ${shown(entries[0].message)}`,
      ...imagesLine(entries, limits.images),
      ...causesSection(causes(), limits.causes),
    ]);
  const found = [
    ...(failures.length > 0 ? [counted(failures.length, "distinct failure")] : []),
    ...(complaints.length > 0 ? [`${counted(complaints.length, "complaint")} from systemd`] : []),
  ];
  const hidden = failures.length + complaints.length - sections.length;
  const paragraphs = [
    `Found ${found.join(" and ")}.`,
    ...sections.map((lines) => lines.join("\n")),
    ...(hidden > 0 ? [`--all shows ${hidden} more.`] : []),
    ...(gap ? [gap] : []),
    "Nothing was run. To prove a cause, get the node's files with `pullrig collect` and give them to `pullrig repro`.",
  ];
  return logText(paragraphs.join("\n\n"));
}
