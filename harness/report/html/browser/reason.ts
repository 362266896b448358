import type { PageCell } from "../page.js";
import { fold, prose } from "./parts.js";
import { view, type Child } from "./view.js";

/** A failure's lines quote the scenario's own values, so their backticks stay. Only its likely cause is prose. */
function drawFailureLine(line: string): Child {
  if (line.startsWith("\nLikely cause")) return prose(line);
  if (/^\n(- |Expected:)/.test(line)) return view("samp", { class: "expected" }, line);
  if (/^\n(\+ |Got:|Happened:)/.test(line)) return view("samp", { class: "got" }, line);
  return line.startsWith("\n ") ? view("samp", {}, line) : line;
}

/** The reason's first paragraph. */
export function drawLead({ reason = "", verdict }: PageCell): Child {
  const [lead = ""] = reason.split("\n\n", 1);
  return lead.split(/(?=\n)/).map(verdict === "fail" ? drawFailureLine : prose);
}

export function drawReason(cell: PageCell): Child {
  if (!cell.reason) return undefined;
  const rest = cell.reason.split("\n\n").slice(1).join("\n\n");
  return view(
    "div",
    { class: `reason ${cell.verdict}` },
    view("pre", {}, drawLead(cell)),
    rest && fold("The rest of the message", false, view("pre", {}, rest)),
  );
}
