import type { ReproVerdict, Story } from "../repro-page.js";
import { fold, html, type Child } from "./dom.js";

function drawList(items: string[]): HTMLElement {
  return html(
    "ul",
    {},
    items.map((item) => {
      const [lead, ...text] = item.split("\n");
      return html("li", {}, lead, text.length > 0 && html("pre", {}, text.join("\n").replace(/^ {4}/gm, "")));
    }),
  );
}

function drawDiff(diff: string): HTMLElement {
  const toneOf = (line: string): string | undefined =>
    /^(--- |\+\+\+ |@@|rename )/.test(line) ? "quiet" : { "+": "added", "-": "removed" }[line.charAt(0)];
  const lines = diff.split("\n").filter((line) => /^([-+ @\\]|rename )/.test(line));
  return html(
    "pre",
    { class: "diff" },
    lines.map((line) => html("span", { class: toneOf(line) }, `${line}\n`)),
  );
}

function drawStory(story: Story): HTMLElement {
  const { versions, failed, outcome, error, log, causes, evidence, proof, proved, diff, instructions } = story;
  return html(
    "section",
    { class: `story ${failed ? "fail" : "pass"}` },
    html("small", {}, versions),
    html("h2", {}, outcome),
    error && html("pre", {}, error),
    log && html("p", {}, log),
    causes.flatMap(({ place, text, explanation }) => [
      html("h3", {}, "Cause ", place && html("code", {}, place)),
      text && html("pre", {}, text),
      html("p", {}, explanation),
    ]),
    evidence ? [html("h3", {}, "No rule explains this failure. The evidence:"), html("pre", {}, evidence)] : [],
    proof && html("h3", { class: proved ? "good" : "bad" }, proof),
    diff && drawDiff(diff),
    instructions.length > 0 && drawList(instructions),
  );
}

/** All that stands above the grid of a reproduction. */
export function drawRepro(verdict: ReproVerdict): Child[] {
  const { title, reproduced, image, stories, notes, toTry, assumptions, used, ignored, leftOut } = verdict;
  const lists: [string, string[], boolean][] = [
    ["Before you apply it", notes, true],
    ["Assumed", assumptions, true],
    ["To try next", toTry, true],
    ["Used", used, false],
    ["Ignored", ignored, false],
    ["Left out of the lab", leftOut, false],
  ];
  const sign = html("i", { class: reproduced ? "fail" : "skipped", "aria-hidden": true }, reproduced ? "!" : "–");
  const folds = lists.map(([name, items, open]) => {
    const summary = [html("b", {}, name), html("small", {}, String(items.length))];
    return items.length > 0 && fold(summary, open, () => [drawList(items)]);
  });
  return [
    html("header", {}, html("h1", {}, sign, title), html("p", {}, html("b", {}, "pullrig repro"), ` · ${image}`)),
    ...stories.map(drawStory),
    html("div", { class: "grounds" }, folds),
  ];
}
