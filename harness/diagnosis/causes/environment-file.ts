import type { Diagnosis } from "../findings.js";
import type { Setup } from "../setup.js";
import { blame } from "../analysis/blame.js";
import { addFile, moveFile, withLineEdited } from "../edit/files.js";
import { lastDropInPath } from "../edit/variables.js";
import { writtenIn } from "../../formats/intent/statements.js";
import { type Statement, isDaemons, namedEnvironmentFile } from "../analysis/unit-files.js";
import type { CauseCheck, PullAnalysis } from "../analysis/analysis.js";
import { isMeantAs } from "./misplaced-variable.js";

const pointAt = (setup: Setup, { file, line }: Statement, path: string): Setup =>
  withLineEdited(setup, file, line, () => `EnvironmentFile=${path}`);

function directives({
  statements,
  setup,
}: PullAnalysis): { statement: Statement; path: string; optional: boolean; exists: boolean }[] {
  return statements.flatMap((statement) => {
    const named = namedEnvironmentFile(statement, setup);
    return named ? { statement, ...named, exists: setup.files.some(({ path }) => path === named.path) } : [];
  });
}

function missing(analysis: PullAnalysis): Diagnosis | undefined {
  const { setup, statements } = analysis;
  const required = directives(analysis).find(({ optional, exists }) => !optional && !exists);
  if (!required) return undefined;
  const spare = writtenIn(statements).find(
    ({ variable, statement: { file } }) =>
      variable && file.role === "environment-file" && !directives(analysis).some(({ path }) => path === file.path),
  );
  const explanation = `${required.path} does not exist, and systemd does not start a service whose EnvironmentFile is missing.`;
  const near = statements.find(({ file }) => !isDaemons(file) && isMeantAs(file.path, required.path))?.file;
  if (near && !spare) {
    const moved = moveFile(setup, near, required.path, "environment-file");
    return blame("environment-file-missing", required.statement, `${explanation} The node has ${near.path}.`, moved);
  }
  const mended = pointAt(setup, required.statement, spare?.statement.file.path ?? `-${required.path}`);
  return blame("environment-file-missing", required.statement, explanation, mended);
}

export const environmentFile: CauseCheck = (analysis) => {
  const { setup, evidence, lost } = analysis;
  const { ok, message, journal } = evidence.restart;
  // A unit that pulls by itself fails with its pull, but has started.
  if (!ok && !evidence.environment && analysis.fetcher === "daemon")
    return /environment files?|unavailable resources/i.test(`${message}\n${journal}`) ? missing(analysis) : undefined;

  const unloaded = lost.find(
    ({ statement: { file } }) => file.role === "environment-file" && !analysis.bySystemd.loaded.includes(file.path),
  );
  if (!unloaded) return undefined;
  const { file } = unloaded.statement;
  const all = directives(analysis);
  const naming = all.find(({ path }) => path === file.path);
  if (naming && !/^\s*EnvironmentFile\s*=\s*-?\/[^\s"']*\s*$/.test(naming.statement.text)) {
    const explanation =
      "The line must be EnvironmentFile=, with exactly this capitalization, followed by a path with no quotes and no comment.";
    return blame("environment-file-syntax", naming.statement, explanation, pointAt(setup, naming.statement, file.path));
  }
  const mistyped = all.find(({ path, exists }) => !exists && isMeantAs(file.path, path));
  if (mistyped && !naming) {
    const explanation = `${mistyped.path} is not among the node's files. The proxy is in ${file.path}, which the unit does not load.`;
    return blame(
      "environment-file-missing",
      mistyped.statement,
      explanation,
      pointAt(setup, mistyped.statement, file.path),
    );
  }
  const mended = addFile(setup, lastDropInPath(setup), "drop-in", ["[Service]", `EnvironmentFile=${file.path}`]);
  const explanation = `No EnvironmentFile= in effect for ${setup.runtime.name} names this file, so its ${unloaded.name} reaches no process.`;
  return blame("environment-file-unused", unloaded.statement, explanation, mended);
};
