// Findings as repro.json and `explain --json` hold them. All that is printed or drawn of a finding is made from this.
import { splitLines } from "../../formats/lines.js";
import { asUtf8 } from "../../formats/text.js";
import type { Cause, Finding, Remedy, Unexplained } from "../findings.js";
import { touchedFiles } from "../fix/changes.js";
import { tellEffect } from "../fix/effect.js";
import { fixOf } from "../fix/index.js";
import { machineConfigPath, swapped } from "../layouts.js";
import type { Secrets } from "../quoting/secrets.js";
import type { Setup } from "../setup.js";
import type { CauseJson, FindingsJson, FixJson } from "./schema.js";

export function causeJson(
  { files, runtime }: Setup,
  { code, file, line, explanation }: Cause,
  secrets: Secrets,
): CauseJson {
  const blamed = files.find(({ path }) => path === file);
  const said = { code, explanation: secrets.redact(swapped(explanation, runtime)) };
  if (blamed?.renderedFrom) return { ...said, file: machineConfigPath, line: blamed.renderedFrom[(line ?? 1) - 1]! };
  const content = blamed && asUtf8(blamed.content);
  const place = content && line !== null ? splitLines(content)[line - 1] : undefined;
  return {
    code,
    file: file && secrets.redact(swapped(file, runtime)),
    line,
    explanation: said.explanation,
    text: content && place && secrets.quote(content.subarray(place.start, place.end)),
  };
}

export function fixJson(before: Setup, remedy: Remedy | undefined, secrets: Secrets): FixJson {
  const fix = fixOf(before, remedy ?? { setup: before }, secrets);
  const { layout } = before.runtime;
  if (!layout || !remedy) return { ...fix, diff: fix.diff.toString() };
  // The commands, and a diff of a file that pullrig made, would be those of an ordinary node.
  const canBeEdited =
    !layout.writesItsFiles && touchedFiles(before, remedy.setup).every(({ source }) => source !== "pullrig");
  const unfit = fix.steps.filter((step) => step.do === "restart" || (step.do === "edit" && !canBeEdited));
  const told = [
    ...(canBeEdited ? [] : tellEffect(before, remedy.setup, secrets)),
    ...fix.instructions.filter((words) => !unfit.some((step) => step.words === words)),
  ];
  return {
    diff: canBeEdited ? swapped(fix.diff.toString(), before.runtime) : "",
    instructions: [...told.map((words) => swapped(words, before.runtime)), layout.howToMend],
    steps: [],
    command: "",
  };
}

/** `secrets` must know the set-up of each remedy, or the lines that it adds are masked. */
export function findingsJson(
  { setup, findings, unexplained }: { setup: Setup; findings: readonly Finding[]; unexplained: readonly Unexplained[] },
  secrets: Secrets,
): FindingsJson {
  return {
    findings: findings.map((finding) => ({
      ...causeJson(setup, finding, secrets),
      basis: finding.basis,
      fix: fixJson(finding.before ?? setup, finding.remedy, secrets),
    })),
    unexplained: unexplained.map((item) => ({
      source: secrets.redact(swapped(item.source, setup.runtime)),
      text: secrets.redact(item.text),
    })),
  };
}
