import { counted } from "../../evidence/counted.js";
import { excerpt } from "../../evidence/excerpt.js";
import { redact } from "../../formats/secrets/redactor.js";
import { anyVersion } from "../../evidence/results.js";
import { groupsOf } from "../../evidence/groups-of.js";
import type { Catalogue } from "../../evidence/catalogue.js";
import { logText } from "../../evidence/log-text.js";
import { shellWords } from "../../support/shell-words.js";
import { causesOfComplaint, likelyCauses, type Cause } from "./causes.js";
import { evidenceOf, surroundingsIn } from "./evidence.js";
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

function scenarioLines({ shownBy, standIn }: Cause): string[] {
  if (!shownBy) return [];
  const { file, scenario, versions } = shownBy;
  const version = versions.includes("1.7") ? "1.7" : versions.at(-1);
  const choice = version === undefined || version === anyVersion ? [] : ["--containerd", version];
  const label = standIn ? `To see it happen, with ${standIn} as a stand-in` : "To see it happen";
  return [`      ${label}: ${shellWords(["pullrig", "run", file, "--scenario", scenario, ...choice])}`];
}

function causeLines(one: Cause, index: number): string[] {
  return [`  ${`${index + 1}.`.padEnd(3)} ${shown(one.cause)}`, `      Fix: ${one.fix}`, ...scenarioLines(one)];
}

function causesSection(causes: readonly Cause[], limit: number): string[] {
  if (causes.length === 0) return ["  pullrig knows no cause for this message."];
  return [
    causes.length === 1 ? "  Likely cause:" : "  Likely causes, the best match first:",
    ...causes.slice(0, limit).flatMap(causeLines),
    ...(causes.length > limit ? [`  --all shows ${counted(causes.length - limit, "more cause")}.`] : []),
  ];
}

function imagesLine(group: readonly LoggedFailure[], limit: number): string[] {
  const images = [...new Set(group.flatMap(({ image }) => image ?? []))];
  const more = images.length > limit ? ` and ${images.length - limit} more` : "";
  return images.length === 0 ? [] : [`  Image: ${images.slice(0, limit).map(shown).join(", ")}${more}`];
}

/** What `pullrig explain` prints. It is redacted, and safe for a terminal. */
export function explainLog(log: string, catalogue: Catalogue, all = false): string {
  if (log.trim() === "") return "Found nothing to explain: the log is empty.";
  const limits = all ? { findings: Infinity, causes: Infinity, images: Infinity } : usualLimits;
  const logged = findFailures(log);
  const surroundings = surroundingsIn(log);
  const gap = findGap(log, logged);
  const failures = groupsOf(logged, identityOf);
  const complaints = groupsOf(surroundings.complaints, ({ message }) => message);
  if (failures.length + complaints.length === 0 && gap) return logText(`Found no reason for a failure.\n\n${gap}`);
  if (failures.length + complaints.length === 0)
    return "Found no pull failure in this log. Pull failures appear in the journals of the runtime and the kubelet (`journalctl -u containerd -u kubelet`), and in `kubectl describe pod`.";

  const hints = groupsOf(complaints, ([{ cause }]) => cause?.source).map(([[first]]) => first);
  const sections = [
    ...failures.slice(0, limits.findings).map((group) => {
      const failure = group.find(({ client }) => client) ?? group.find(({ runtimes }) => runtimes) ?? group[0];
      const evidence = evidenceOf(failure, { ...surroundings, complaints: hints });
      return [
        `${failure.kind}: ${whereIn(group)}`,
        `  ${shown(group[0].message)}`,
        ...imagesLine(group, limits.images),
        ...causesSection(likelyCauses(evidence, catalogue), limits.causes),
      ];
    }),
    ...complaints
      .slice(0, limits.findings)
      .map((group) => [
        `systemd ignored a setting: ${whereIn(group)}`,
        `  ${shown(group[0].message)}`,
        ...causesSection(causesOfComplaint(group[0], catalogue), limits.causes),
      ]),
  ];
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
    "A log only suggests causes. To prove one, get the node's files with `pullrig collect` and give them to `pullrig repro`.",
  ];
  return logText(paragraphs.join("\n\n"));
}
