import { indent } from "../../evidence/describe-step.js";
import type { ReproVerdict, Story } from "../../report/html/repro-page.js";
import { logText } from "../../report/log-text.js";

const briefItems = 4;

function bullets(items: readonly string[]): string {
  return items.map((item) => `  - ${item.replaceAll("\n", "\n  ")}`).join("\n");
}

function list(title: string, items: readonly string[], limit = Infinity): string {
  const more = items.length > limit ? [`and ${items.length - limit} more, in repro.json`] : [];
  return items.length > 0 ? `${title}\n${bullets([...items.slice(0, limit), ...more])}` : "";
}

function joinLines(...lines: (string | false | undefined)[]): string {
  return lines.filter(Boolean).join("\n");
}

function tell({ versions, outcome, error, log, causes, evidence, proof, diff, instructions }: Story): string[] {
  const changes = diff.replace(/^(diff --git|(new|deleted) file mode) .*\n/gm, "").trimEnd();
  return [
    joinLines(`On ${versions}`, indent(joinLines(outcome, error && indent(error), log))),
    ...causes.map(({ place, text, explanation }) =>
      indent(joinLines(`Cause${place ? `: ${place}` : ""}`, text && indent(`| ${text}`), indent(explanation))),
    ),
    evidence ? indent(`No rule explains this failure. The evidence:\n${indent(evidence)}`) : "",
    indent(
      joinLines(
        proof,
        indent(changes),
        changes && instructions.length > 0 && "Besides the diff:",
        bullets(instructions),
      ),
    ),
  ];
}

export function renderVerdict(verdict: ReproVerdict, folder: string, files: readonly string[]): string {
  const { title, image, stories, notes, assumptions, leftOut, toTry, used, ignored } = verdict;
  const paragraphs = [
    `${title}: ${image}`,
    ...stories.flatMap(tell),
    list("Before you apply it", notes),
    list("Assumed", assumptions),
    list("Used", used, briefItems),
    list("Ignored", ignored, briefItems),
    list("Left out of the lab", leftOut, briefItems),
    list("To try next", toTry),
    `In ${folder}: ${files.join(", ")}`,
  ];
  return logText(paragraphs.filter(Boolean).join("\n\n"));
}
