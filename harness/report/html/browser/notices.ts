import { counted } from "../../../evidence/counted.js";
import type { CellName } from "../../../evidence/results.js";
import { describeNoChanges } from "../../baseline-notes.js";
import type { Page } from "../page.js";
import { linkTo } from "./address.js";
import { fold, list, prose } from "./parts.js";
import { view, type Child, type View } from "./view.js";

function nameOf({ scenario, label }: CellName): string {
  return `${scenario} [${label}]`;
}

function drawLink(cell: CellName): View {
  return view("a", { href: linkTo(cell) }, nameOf(cell));
}

function drawProblems(problems: string[]): View {
  const title = view("b", {}, "Errors that belong to no scenario");
  return view("div", { class: "notice rig-error", role: "alert" }, title, list(problems.map(prose)));
}

function drawChanges({ changes = [], agreement, baselineWarning }: Page): View {
  if (changes.length === 0)
    return view("p", { class: "notice skipped" }, agreement ?? describeNoChanges(baselineWarning));
  const items = changes.map((change) => [
    change.change === "gone" ? nameOf(change) : drawLink(change),
    `: ${change.description}`,
  ]);
  const title = agreement ?? `${counted(changes.length, "cell")} changed since the baseline`;
  return view("div", { class: "notice differs" }, fold(view("b", {}, title), changes.length <= 5, list(items)));
}

/** What concerns the whole run, above the grid. */
export function drawNotices(page: Page): Child {
  return [
    page.problems.length > 0 && drawProblems(page.problems),
    page.changes && drawChanges(page),
    page.baselineWarning && view("p", { class: "notice rig-error" }, page.baselineWarning),
  ];
}

/** A link can miss its cell if it is from another run, or was cut short. */
export function drawMissingCell({ rows }: Page, { file, scenario, label }: CellName): View {
  const namesakes = rows.filter((row) => row.scenario === scenario).flatMap(({ cells }) => cells);
  const asked = [scenario && `the scenario “${scenario}”`, file && `in ${file}`, label && `on version ${label}`];
  return view(
    "div",
    { class: "notice rig-error", role: "alert" },
    view("b", {}, "This link matches no cell in this report."),
    ` It asks for ${asked.filter(Boolean).join(" ") || "a cell with no name"}. `,
    namesakes.length > 0
      ? ["These cells have that scenario's name:", list(namesakes.map(drawLink))]
      : "The link may come from another run, or may have been cut short.",
  );
}
