import { cellDefinition, changeMeaning, differenceMeaning, passMeaning, rigErrorDefinition } from "../../terms.js";
import type { Page } from "../page.js";
import { view, type View } from "./view.js";
import { duration, joined } from "./words.js";

export function drawHeader({ title, counts, startedAt, seconds, problems, proxyPrograms }: Page, status: Node): View {
  const isRed = counts.fail + counts["rig-error"] + problems.length > 0;
  const [tone, sign] = isRed ? ["fail", "✕"] : counts.pass > 0 ? ["pass", "✓"] : ["skipped", "–"];
  const started = startedAt && `${startedAt.slice(0, 16).replace("T", " ")} UTC`;
  return view(
    "header",
    {},
    view("h1", {}, view("i", { class: tone, "aria-hidden": true }, sign), title),
    view(
      "p",
      {},
      view("b", {}, "pullrig"),
      ` · ${joined(started, duration(seconds * 1000), proxyPrograms)} · `,
      status,
    ),
  );
}

export function drawFooter({ repro, changes }: Page): View {
  const keys = { "← ↑ ↓ →": "move", Enter: "open", Esc: "close", ...(!repro && { "/": "filter" }) };
  const legend = repro
    ? "A cell is one configuration on one version. It holds the network traffic, environment variables, journal and files."
    : `${cellDefinition} ✓ ${passMeaning} ≠ ${differenceMeaning}${changes?.length ? ` Δ ${changeMeaning}` : ""} ${rigErrorDefinition}`;
  return view(
    "footer",
    {},
    view("p", {}, legend),
    view(
      "p",
      { class: "keys" },
      Object.entries(keys).map(([key, action]) => [view("kbd", {}, key), action]),
    ),
  );
}
