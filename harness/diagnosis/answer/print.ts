// Findings in a terminal, for `explain` and `repro` alike.
import { isDeepStrictEqual } from "node:util";
import { indent } from "../../evidence/describe-step.js";
import { logText } from "../../evidence/log-text.js";
import type { Finding } from "../findings.js";
import type { CauseJson, FindingJson, FindingsJson, FixJson } from "./json.js";

/** No heading says more than its basis. */
export const headings: Record<Finding["basis"], { cause: string; fix: string }> = {
  proved: { cause: "Cause", fix: "Fix, proved in the lab" },
  reproduced: { cause: "Likely cause, replayed in the lab", fix: "Fix, not proved" },
  seen: { cause: "Cause, from the node's own evidence", fix: "Fix, not tested" },
  likely: { cause: "Possible cause", fix: "Fix, if that is the cause" },
};

export interface Limits {
  findings: number;
  unexplained: number;
  /** Where the rest is, such as "in report.html". */
  rest: string;
}

type Text = string | false | undefined;

export function joinLines(...lines: Text[]): string {
  return lines.filter(Boolean).join("\n");
}

export function joinParagraphs(...paragraphs: Text[]): string {
  return paragraphs.filter(Boolean).join("\n\n");
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `  - ${item.replaceAll("\n", "\n  ")}`).join("\n");
}

export function placeOf({ file, line }: CauseJson): string | undefined {
  return file === null ? undefined : `${file}${line === null ? "" : `:${line}`}`;
}

export function hasFix({ diff, instructions }: FixJson): boolean {
  return diff !== "" || instructions.length > 0;
}

function printCause(finding: FindingJson): string {
  const place = placeOf(finding);
  return joinLines(
    `${headings[finding.basis].cause}:${place ? ` ${place}` : ""}`,
    finding.text && indent(`| ${finding.text}`),
    indent(finding.explanation),
  );
}

/** The changed lines alone, under the name of each file. */
function changesIn(diff: string): string {
  const sections = diff.split(/^diff --git /m).slice(1);
  const files = sections.map((section) => {
    const [header = "", ...hunks] = section.split(/^@@.*\n/m);
    const [from, to] = [/^(?:--- "?a\/|rename from "?)(.*?)"?$/m, /^(?:\+\+\+ "?b\/|rename to "?)(.*?)"?$/m].map(
      (pattern) => pattern.exec(header)?.[1],
    );
    const action = !from
      ? `Create /${to}`
      : !to
        ? `Delete /${from}`
        : from === to
          ? `In /${to}`
          : `Rename /${from} to /${to}`;
    const changed = to ? hunks.flatMap((hunk) => hunk.split(/\r?\n/).filter((line) => /^[-+]/.test(line))) : [];
    return joinLines(`${action}${changed.length > 0 ? ":" : "."}`, indent(changed.join("\n")));
  });
  return indent(files.join("\n"));
}

function printFix({ basis, fix }: FindingJson): string {
  return hasFix(fix) ? joinLines(`${headings[basis].fix}:`, changesIn(fix.diff), bullets(fix.instructions)) : "";
}

/** Causes that one fix mends together share it, so it is printed once, after the last of them. */
export function printCauses(findings: readonly FindingJson[]): string {
  const told = findings.map((finding, index) => {
    const isShared = isDeepStrictEqual(finding.fix, findings[index + 1]?.fix);
    return joinLines(printCause(finding), !isShared && printFix(finding));
  });
  return joinParagraphs(...told);
}

export function printUnexplained(unexplained: FindingsJson["unexplained"], limit: number, rest: string): string {
  const shown = unexplained.slice(0, limit).map(({ source, text }) => `${source}: ${text}`);
  const more = unexplained.length > limit ? ` (${unexplained.length - limit} more ${rest})` : "";
  return unexplained.length > 0 ? `Unexplained${more}:\n${bullets(shown)}` : "";
}

/** Safe for a terminal. It is empty if there is nothing to tell. */
export function printFindings({ findings, unexplained }: FindingsJson, limits?: Limits): string {
  const { findings: shown = Infinity, unexplained: limit = Infinity, rest = "" } = limits ?? {};
  return logText(
    joinParagraphs(
      printCauses(findings.slice(0, shown)),
      findings.length > shown && `Other possible causes: ${findings.length - shown} more ${rest}.`,
      printUnexplained(unexplained, limit, rest),
    ),
  );
}
