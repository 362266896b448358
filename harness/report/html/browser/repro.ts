import type { ReproVerdict, ShownAlternative, ShownCause, Story } from "../repro-page.js";
import { fixButtons } from "./fix-file.js";
import { breakable, commandToCopy, fold, list, prose } from "./parts.js";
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
  const lines = diff.split("\n").filter((line) => /^([-+ @\\]|rename )/.test(line));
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

function drawCause({ place, text, explanation, inFile }: ShownCause): Child[] {
  return [
    view("h3", {}, "Cause ", place && view("code", {}, breakable(place))),
    inFile ? drawInFile(inFile) : text && view("pre", {}, text),
    view("p", {}, prose(explanation)),
  ];
}

function card(tone: string, title: string, ...children: Child[]): View {
  return view("section", { class: `story ${tone}` }, view("h2", {}, prose(title)), children);
}

/** What to do now: apply the fix, or ask the node. */
function drawNextStep({ fixDiff, apply, nextCheck, stories }: ReproVerdict): Child[] {
  const hasInstructions = stories.some(({ instructions }) => instructions.length > 0);
  return [
    fixDiff &&
      card(
        "pass",
        "The fix is in fix.diff",
        fixButtons(fixDiff),
        apply ? [view("p", {}, "Run this on the node to apply it:"), commandToCopy(apply)] : [],
        hasInstructions && view("p", {}, "It also needs the steps that are listed under the diff."),
      ),
    !fixDiff && apply && card("pass", "After the steps below, run this on the node", commandToCopy(apply)),
    nextCheck &&
      card(
        "rig-error",
        "Run this on the node to find out which one applies",
        commandToCopy(nextCheck.command),
        drawList(nextCheck.meanings),
      ),
  ];
}

function drawAlternative({ network, causes, diff, instructions }: ShownAlternative, index: number): View {
  return card(
    "skipped",
    `Possibility ${index + 1}: ${network}`,
    causes.map(drawCause),
    (diff !== "" || instructions.length > 0) && view("h3", {}, "The fix, only if the network is like this"),
    diff && drawDiff(diff),
    instructions.length > 0 && drawList(instructions),
  );
}

function drawHeader({ verdict, title, image, standIn, doubts }: ReproVerdict): View {
  const { sign, tone } = verdicts[verdict];
  return view(
    "header",
    { class: "verdict" },
    view("h1", {}, view("i", { class: tone, "aria-hidden": true }, sign), title),
    view("p", {}, view("b", {}, "pullrig repro"), image && ` · ${image}`),
    standIn && view("p", {}, prose(standIn)),
    doubts.length > 0 && drawList(doubts),
  );
}

function drawStory(story: Story): View {
  const { versions, failed, outcome, error, log, causes, evidence, proof, proved, diff, instructions } = story;
  return view(
    "section",
    { class: `story ${failed ? "fail" : "pass"}` },
    view("small", {}, versions),
    view("h2", {}, outcome),
    error && view("pre", {}, error),
    log && view("p", {}, prose(log)),
    causes.map(drawCause),
    evidence
      ? [view("h3", {}, "No known cause explains this failure. This is the evidence:"), view("pre", {}, evidence)]
      : [],
    proof && view("h3", { class: proved ? "good" : "bad" }, proof),
    diff && drawDiff(diff),
    instructions.length > 0 && drawList(instructions),
  );
}

/** All that stands above the grid of a reproduction. */
export function drawRepro(verdict: ReproVerdict): Child[] {
  const { warnings, alternatives, stories, notes, toTry, assumptions, used, ignored, leftOut } = verdict;
  const lists: [string, string[], boolean][] = [
    ["Before you apply it", notes, true],
    ["Assumptions", assumptions, true],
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
    drawNextStep(verdict),
    warnings.length > 0 && card("rig-error", "Warnings", drawList(warnings)),
    alternatives.map(drawAlternative),
    stories.map(drawStory),
    folds.some(Boolean) && view("div", { class: "grounds" }, folds),
  ];
}
