// Findings in a terminal, for `explain` and `repro` alike.
import { indent } from "../../evidence/describe-step.js";
import { logText } from "../../evidence/log-text.js";
import { changedLines, hasMarkedLines } from "./changed-lines.js";
import type { FindingsJson } from "./schema.js";
import { tellFindings, type Told } from "./told.js";

export interface PrintLimits {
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
  return items.map((item) => `  - ${item.replaceAll("\n", "\n    ")}`).join("\n");
}

/** `rest` says where the whole diff is, if it has more than `limit` lines. */
export function printTold({ basis, causes, fix }: Told, { limit = Infinity, rest = "" } = {}): string {
  const edits = changedLines(fix?.diff ?? "");
  // Only a proved fix comes as a file that a command can apply.
  const signs = hasMarkedLines(edits) ? " Remove each line marked -, and add each line marked +." : "";
  const asWho = edits.includes("/.config/") ? "" : ", as root";
  const byHand = edits && basis !== "proved" && indent(`Make these changes by hand${asWho}.${signs}`);
  const changes = edits.split("\n");
  if (changes.length > limit)
    changes.splice(limit - 1, Infinity, `… and ${changes.length - limit + 1} more lines, ${rest}`);
  return joinLines(
    ...causes.flatMap(({ heading, place, text, explanation }) => [
      `${heading}:${place ? ` ${place}` : ""}`,
      text && indent(`| ${text}`),
      indent(explanation),
    ]),
    fix && joinLines(`${fix.heading}:`, byHand, indent(changes.join("\n")), bullets(fix.instructions)),
  );
}

export function printUnexplained(unexplained: FindingsJson["unexplained"], limit: number, rest: string): string {
  const shown = unexplained.slice(0, limit).map(({ source, text }) => `${source}: ${text}`);
  const more = unexplained.length > limit ? ` (${unexplained.length - limit} more ${rest})` : "";
  return unexplained.length > 0 ? `Unexplained${more}:\n${bullets(shown)}` : "";
}

/** Safe for a terminal. It is empty if there is nothing to tell. */
export function printFindings({ findings, unexplained }: FindingsJson, limits?: PrintLimits): string {
  const { findings: shown = Infinity, unexplained: limit = Infinity, rest = "" } = limits ?? {};
  return logText(
    joinParagraphs(
      ...tellFindings(findings.slice(0, shown)).map((told) => printTold(told)),
      findings.length > shown && `Other possible causes: ${findings.length - shown} more ${rest}.`,
      printUnexplained(unexplained, limit, rest),
    ),
  );
}
