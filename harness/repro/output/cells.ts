import { redactStep } from "../../evidence/redact-cell.js";
import type { CellResult, WrittenFile } from "../../evidence/results.js";
import { asUtf8 } from "../../formats/text.js";
import type { NodeFile } from "../../diagnosis/customer.js";
import type { VersionOutcome, Reproduction } from "../outcome.js";
import type { Observation } from "../../diagnosis/findings.js";
import type { Setup } from "../../diagnosis/setup.js";
import { linesOf } from "../../diagnosis/quoting/lines.js";
import { lastStep } from "../search.js";
import type { Secrets } from "../../diagnosis/quoting/secrets.js";

const shownLines = 200;

function excerptOf({ path, content, role }: NodeFile, secrets: Secrets): WrittenFile {
  const lines = linesOf(asUtf8(content));
  const shown = role === "certificate" ? [] : lines.slice(0, shownLines);
  const excerpt = shown.map((line) => secrets.quote(line)).join("\n");
  const truncated = shown.length < lines.length;
  return { node: "node", path: secrets.redact(path), bytes: content.length, excerpt, truncated };
}

/** The page's grid: the customer's set-up and the fixed one, by version. A cell passes if its pull worked as it should. */
export function reproCells({ setup, outcomes }: Reproduction, secrets: Secrets): CellResult[] {
  const cell = (
    name: string,
    { label }: VersionOutcome,
    of: Setup,
    observed: Observation,
    works: boolean,
  ): CellResult => {
    const steps = [observed.restart, ...(observed.pull ? [observed.pull] : [])].map((step) =>
      redactStep({ ...step, filesBefore: of.files.length }, secrets),
    );
    return {
      file: "repro.scenario.ts",
      scenario: name,
      label,
      containerd: observed.containerd,
      systemd: observed.systemd,
      verdict: works ? "pass" : "fail",
      seconds: steps.reduce((sum, { seconds }) => sum + seconds, 0),
      steps,
      files: of.files.map((file) => excerptOf(file, secrets)),
    };
  };
  return [
    ...outcomes.map((onVersion) =>
      cell("The customer's set-up", onVersion, setup, onVersion.observed, lastStep(onVersion.observed).ok),
    ),
    ...outcomes.flatMap((onVersion) => {
      const { fix } = onVersion;
      return fix ? cell("With the fix", onVersion, fix.setup, fix.observed, fix.proved) : [];
    }),
  ];
}
