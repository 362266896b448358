import { listed } from "../../../evidence/listed.js";
import { describePrograms } from "../../programs.js";
import type { Page, PageCell, PageRow } from "../page.js";
import { linkTo } from "./address.js";
import { prose } from "./parts.js";
import { view, type View } from "./view.js";
import { joined, wordsFor } from "./words.js";

/** A cell as the grid shows it. */
export function drawCellLink(page: Page, { once }: PageRow, cell: PageCell): View {
  const { verdict, headline, reason, label, difference, change } = cell;
  const { sign, word } = wordsFor(page)[verdict];
  const note = joined(
    once && "runs once, on any version",
    describePrograms([cell]),
    verdict === "fail" && headline !== "ok" && headline,
    verdict === "skipped" && reason?.replace(/^It applies to containerd (.+), and this is .*/, "needs $1"),
  );
  const differs = difference && `differs from ${listed(difference.from)}`;
  const name = joined(label, word, verdict === "pass" && headline, note, differs, change && `changed: ${change}`);
  return view(
    "a",
    { href: linkTo(cell), class: `${verdict}${differs ? " odd" : ""}`, tabindex: -1, "aria-label": name, title: name },
    view("span", {}, view("i", {}, sign), verdict === "pass" ? headline : word),
    note && view("small", {}, prose(note)),
    change && view("em", { class: "changed" }, "Δ changed"),
    differs && view("em", {}, `≠ ${differs}`),
  );
}
