import { printable } from "../../../evidence/printable.js";
import type { ReproVerdict, ShownCause, ShownFinding, ShownFix, Story } from "../repro-page.js";
import { fixButtons } from "./fix-file.js";
import { breakable, commandToCopy, copyButton, fold, list, prose } from "./parts.js";
import { view, type Child, type View } from "./view.js";

const verdicts: Record<ReproVerdict["verdict"], { sign: string; tone: string }> = {
  proved: { sign: "✓", tone: "pass" },
  reproduced: { sign: "!", tone: "fail" },
  diagnosed: { sign: "!", tone: "fail" },
  ambiguous: { sign: "?", tone: "rig-error" },
  works: { sign: "✓", tone: "pass" },
  "cannot-tell": { sign: "–", tone: "skipped" },
};

function drawList(items: string[]): View {
  return list(
    items.map((item) => {
      const [lead = "", ...text] = item.split("\n");
      return [prose(lead), text.length > 0 && view("pre", {}, text.join("\n").replace(/^ {4}/gm, ""))];
    }),
  );
}

function drawDiff(diff: string): View {
  const toneOf = (line: string): string | undefined =>
    /^(--- |\+\+\+ |@@|rename )/.test(line) ? "quiet" : { "+": "added", "-": "removed" }[line.charAt(0)];
  const lines = diff
    .split(/\r?\n/)
    .map(printable)
    .filter((line) => /^([-+ @\\]|rename )/.test(line));
  return view(
    "pre",
    { class: "diff" },
    lines.map((line) => view("span", { class: toneOf(line) }, `${line}\n`)),
  );
}

function drawInFile({ first, blamed, lines }: NonNullable<ShownCause["inFile"]>): View {
  return view(
    "pre",
    { class: "in-file" },
    lines.map((line, index) => view(first + index === blamed ? "mark" : "span", { "data-line": first + index }, line)),
  );
}

function drawCause({ heading, place, text, explanation, inFile }: ShownCause): Child[] {
  return [
    view("h3", {}, heading, place ? [": ", view("code", {}, breakable(place))] : []),
    inFile ? drawInFile(inFile) : text && view("pre", {}, text),
    view("p", {}, prose(explanation)),
  ];
}

function card(tone: string, title: string, ...children: Child[]): View {
  return view("section", { class: `story ${tone}` }, view("h2", {}, prose(title)), children);
}

function listCard(title: string, items: string[]): Child {
  return items.length > 0 && card("rig-error", title, drawList(items));
}

/** Only a proved fix has a file. Any other diff is copied from its text. */
function drawFix({ heading, diff, instructions }: ShownFix, fixDiff: string): Child[] {
  return [
    view("h3", {}, heading),
    diff ? [drawDiff(diff), fixDiff ? fixButtons(fixDiff) : copyButton("Copy the diff", diff)] : [],
    instructions.length > 0 && drawList(instructions),
  ];
}

function drawFinding({ causes, fix }: ShownFinding, fixDiff = ""): Child[] {
  return [causes.map(drawCause), fix && drawFix(fix, fixDiff)];
}

/** The first finding, with all that it takes to apply and check its fix. */
function drawAnswer(first: ShownFinding, { verdict, fixDiff, apply, notes, check }: ReproVerdict): View {
  return card(
    verdicts[verdict].tone,
    "What was found",
    drawFinding(first, fixDiff),
    apply ? [view("h3", {}, "Apply it on the node"), commandToCopy(apply)] : [],
    notes.length > 0 && drawList(notes),
    check ? [view("h3", {}, check.heading), commandToCopy(check.command), view("p", {}, check.expected)] : [],
  );
}

function drawHeader({ verdict, title, image, inLab, standIn, restsOn, doubts }: ReproVerdict): View {
  const { sign, tone } = verdicts[verdict];
  const titled = (name: string, items: string[]): Child =>
    items.length > 0 && [view("p", {}, view("b", {}, name)), drawList(items)];
  return view(
    "header",
    { class: "verdict" },
    view("h1", {}, view("i", { class: tone, "aria-hidden": true }, sign), title),
    view("p", {}, view("b", {}, "pullrig repro"), image && ` · ${image}`),
    [inLab, standIn].map((sentence) => sentence && view("p", {}, prose(sentence))),
    titled("This rests on", restsOn),
    titled("Why it is no firmer", doubts),
  );
}

function drawStory({ versions, failed, outcome, error, log, evidence, proof, proved }: Story): View {
  return view(
    "section",
    { class: `story ${failed ? "fail" : "pass"}` },
    view("small", {}, `In the lab, on ${versions}`),
    view("h2", {}, outcome),
    error && view("pre", {}, error),
    log && view("p", {}, prose(log)),
    evidence
      ? [view("h3", {}, "No known cause explains this failure. This is the evidence:"), view("pre", {}, evidence)]
      : [],
    proof && view("p", { class: proved ? "good" : "bad" }, proof),
  );
}

/** All that stands above the grid of a reproduction. */
export function drawRepro(verdict: ReproVerdict): Child[] {
  const { error, findings, alternatives, nextCheck, stories, toTry, assumptions, used, ignored, leftOut } = verdict;
  const [first, ...others] = alternatives.length > 0 ? [undefined, ...findings] : findings;
  const lists: [string, string[], boolean][] = [
    ["All assumptions", assumptions, true],
    ["What to try next", toTry, true],
    ["Files that were used", used, false],
    ["Files that were ignored", ignored, false],
    ["What was left out of the lab", leftOut, false],
  ];
  const folds = lists.map(([name, items, open]) => {
    const summary = [view("b", {}, name), view("small", {}, String(items.length))];
    return items.length > 0 && fold(summary, open, drawList(items));
  });
  return [
    drawHeader(verdict),
    error && card("fail", error.heading, view("pre", {}, error.text)),
    first && drawAnswer(first, verdict),
    nextCheck && card("rig-error", nextCheck.heading, commandToCopy(nextCheck.command), drawList(nextCheck.meanings)),
    alternatives.map((one, index) => card("skipped", `Possibility ${index + 1}: ${one.network}`, drawFinding(one))),
    listCard(
      "Unexplained",
      verdict.unexplained.map(({ source, text }) => `${source}\n${text}`),
    ),
    others.length > 0 &&
      card(
        "skipped",
        "Other findings",
        others.map((finding) => finding && drawFinding(finding)),
      ),
    listCard("Warnings", verdict.warnings),
    stories.map(drawStory),
    folds.some(Boolean) && view("div", { class: "grounds" }, folds),
  ];
}
