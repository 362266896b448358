import { indent } from "../../evidence/describe-step.js";
import type { ReproVerdict, ShownAlternative, ShownCause, Story } from "../../report/html/repro-page.js";
import { logText } from "../../evidence/log-text.js";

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

function tellCause({ place, text, explanation }: ShownCause): string {
  return indent(joinLines(`Cause${place ? `: ${place}` : ""}`, text && indent(`| ${text}`), indent(explanation)));
}

function tellFix(heading: string | undefined, diff: string, instructions: readonly string[]): string {
  const changes = diff.replace(/^(diff --git|(new|deleted) file mode) .*\n/gm, "").trimEnd();
  const besides = changes && instructions.length > 0 && "Besides the diff:";
  return indent(joinLines(heading, indent(changes), besides, bullets(instructions)));
}

function tell({ versions, outcome, error, log, causes, evidence, proof, diff, instructions }: Story): string[] {
  return [
    joinLines(`On ${versions}`, indent(joinLines(outcome, error && indent(error), log))),
    ...causes.map(tellCause),
    evidence ? indent(`No rule explains this failure. The evidence:\n${indent(evidence)}`) : "",
    tellFix(proof, diff, instructions),
  ];
}

function tellAlternative({ network, causes, diff, instructions }: ShownAlternative): string[] {
  const fix = diff || instructions.length > 0 ? tellFix("The fix in that case:", diff, instructions) : "";
  return [`If the network has ${network}`, ...causes.map(tellCause), fix];
}

export function renderVerdict(verdict: ReproVerdict, folder: string, files: readonly string[]): string {
  const { title, image, standIn, doubts, stories, alternatives, apply, nextCheck, warnings } = verdict;
  const { notes, assumptions, leftOut, toTry, used, ignored } = verdict;
  const paragraphs = [
    joinLines(image ? `${title}: ${image}` : title, standIn),
    list(verdict.verdict === "cannot-tell" ? "Why" : "Why it is not proved", doubts),
    ...stories.flatMap(tell),
    ...alternatives.flatMap(tellAlternative),
    apply && `${verdict.fixDiff ? "To apply it" : "After those steps"}, on the node\n${indent(apply)}`,
    list("Before you apply it", notes),
    nextCheck && list(`To find out, run this on the node\n${indent(nextCheck.command)}`, nextCheck.meanings),
    list("Warnings", warnings),
    list("Assumed", assumptions),
    list("Used", used, briefItems),
    list("Ignored", ignored, briefItems),
    list("Left out of the lab", leftOut, briefItems),
    list("To try next", toTry),
    `In ${folder}: ${files.join(", ")}`,
  ];
  return logText(paragraphs.filter(Boolean).join("\n\n"));
}
