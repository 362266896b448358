import { counted } from "../../../evidence/counted.js";
import type { Page } from "../page.js";
import { fold, html } from "./dom.js";
import { linkTo } from "./words.js";

function drawProblems(problems: string[]): HTMLElement {
  const items = problems.map((problem) => html("li", {}, problem));
  return html(
    "div",
    { class: "notice rig-error", role: "alert" },
    html("b", {}, "Problems outside the cells"),
    html("ul", {}, items),
  );
}

function drawChanges({ changes = [], agreement }: Page): HTMLElement {
  if (changes.length === 0)
    return html("p", { class: "notice skipped" }, agreement ?? "Nothing changed since the baseline.");
  const items = changes.map((change) => {
    const name = `${change.scenario} [${change.label}]`;
    const link = change.change === "gone" ? name : html("a", { href: linkTo(change) }, name);
    return html("li", {}, link, `: ${change.description}`);
  });
  const title = agreement ?? `${counted(changes.length, "cell")} changed since the baseline`;
  return html(
    "div",
    { class: "notice differs" },
    fold([html("b", {}, title)], changes.length <= 5, () => [html("ul", {}, items)]),
  );
}

/** What concerns the whole run, above the grid. */
export function drawNotices(page: Page): HTMLElement[] {
  return [
    ...(page.problems.length > 0 ? [drawProblems(page.problems)] : []),
    ...(page.changes ? [drawChanges(page)] : []),
  ];
}
