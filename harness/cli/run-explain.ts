import { excerpt } from "../evidence/excerpt.js";
import { logText } from "../evidence/log-text.js";
import { redact } from "../formats/secrets/redactor.js";
import { UsageError } from "../support/errors.js";
import { findingsJson } from "../diagnosis/answer/json.js";
import { joinParagraphs, printFindings } from "../diagnosis/answer/print.js";
import { prepareCase, type Case } from "../diagnosis/case.js";
import { findingsOf, unexplainedBy } from "../diagnosis/find/index.js";
import { readCatalogue } from "../diagnosis/log-causes/causes.js";
import { explainLog, logFindings } from "../diagnosis/log-causes/explain.js";
import { readFlags, type CaseFlags } from "../diagnosis/options.js";
import { Secrets } from "../diagnosis/quoting/secrets.js";
import { NoNodeFiles } from "../diagnosis/read/index.js";
import { readLog, type LoggedFailure } from "../diagnosis/read/log/index.js";
import { sortPaths } from "../diagnosis/read/sort-paths.js";

export interface ExplainFlags extends CaseFlags {
  all?: boolean;
  json?: boolean;
}

const usualLimits = { findings: 4, unexplained: 5, rest: "with --all" };
const longestError = 1000;

const asJson = (value: unknown): string => JSON.stringify(value, null, 2);

/** `logged` are its failures, if they have been found already. */
function ofLog(log: string, { json, all }: ExplainFlags, logged?: LoggedFailure[]): string {
  return json ? asJson(logFindings(log, readCatalogue(), logged)) : explainLog(log, readCatalogue(), all, logged);
}

function ofNode(known: Case, { json, all, log }: ExplainFlags): string {
  const { logged, setup } = known;
  const findings = findingsOf(known);
  const secrets = new Secrets(
    known,
    findings.flatMap(({ remedy }) => remedy?.setup ?? []),
  );
  const answer = findingsJson({ setup, findings, unexplained: unexplainedBy(known, findings) }, secrets);
  if (json) return asJson(answer);
  const error = logged && `The error (${logged.source}):\n  ${excerpt(secrets.redact(logged.message), longestError)}`;
  const hint = log === undefined ? " If there is a log, name it with --log." : "";
  return joinParagraphs(
    logText(secrets.redact(error ?? `Found no error of a pull by ${setup.runtime.name} in the input.${hint}`)),
    findings.length === 0 &&
      (logged ? "Found no cause for it." : "Found no mistake in the files, which does not show that a pull works."),
    printFindings(answer, all ? undefined : usualLimits),
    "Nothing was run. To test the pull and a fix in the lab, give the same input to `pullrig repro`.",
  );
}

/** The answer, for a log alone or for a node's files. */
export async function runExplain(paths: string[], flags: ExplainFlags): Promise<string> {
  readFlags(flags);
  if (flags.log !== undefined)
    return paths.length > 0 ? ofNode(await prepareCase(paths, flags), flags) : ofLog(await readLog(flags.log), flags);
  const { nodePaths, log } = await sortPaths(paths.length > 0 ? paths : ["-"]);
  if (log && nodePaths.length === 0) return ofLog(log.text, flags, log.failures);
  try {
    const withLog = { ...flags, log: log?.path };
    return ofNode(await prepareCase(nodePaths, withLog, log?.text), withLog);
  } catch (error) {
    if (!(error instanceof UsageError) || paths.length > 1) throw error;
    // One text that describes no node is a log, whether or not it has a failure.
    const text = log?.text ?? (await readLog(paths[0]!).catch(() => undefined));
    if (text === undefined) throw error;
    if (!(error instanceof NoNodeFiles))
      console.error(logText(`${redact(error.message)}\nIt is read as a log alone.\n`));
    return ofLog(text, flags);
  }
}
