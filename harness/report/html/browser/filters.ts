import type { Page, PageCell, PageRow } from "../page.js";
import { html } from "./dom.js";
import { verdictWords } from "./words.js";

export interface Filter {
  words: string[];
  /** Empty for all. */
  verdicts: string[];
  /** Empty for all. */
  label: string;
  onlyDiffering: boolean;
}

function searchedText({ file, scenario, headline, reason, steps }: PageCell): string {
  const stepWords = steps.flatMap(({ subject, failure, client }) => [subject, failure, client]);
  return [file, scenario, headline, reason?.split("\n", 1)[0], ...stepWords].join(" ").toLowerCase();
}

/** A row stays whole when any of its cells matches, so that its versions can be compared. */
export function admits({ words, verdicts, label, onlyDiffering }: Filter, row: PageRow): boolean {
  if (onlyDiffering && !row.differs) return false;
  return row.cells.some((cell) => {
    if (label && !row.once && cell.label !== label) return false;
    if (verdicts.length > 0 && !verdicts.includes(cell.verdict)) return false;
    const text = words.length > 0 ? searchedText(cell) : "";
    return words.every((word) => text.includes(word));
  });
}

function toggle(name: string, value: string, sign: string, word: string, total: number): HTMLElement {
  const input = html("input", { type: "checkbox", name, value, disabled: total === 0 });
  const mark = html("i", { "aria-hidden": true }, sign);
  return html("label", { class: `toggle ${value}` }, input, mark, word, html("b", {}, String(total)));
}

export function drawFilters({ counts, columns, rows }: Page): HTMLFormElement {
  const byVerdict = Object.entries(verdictWords).map(([verdict, { sign, word }]) =>
    toggle("verdict", verdict, sign, word, counts[verdict as keyof typeof counts]),
  );
  const versions = columns.map(({ label }) => html("option", { value: label }, label));
  const form = html(
    "form",
    { role: "search", autocomplete: "off" },
    html("input", {
      type: "search",
      name: "text",
      "aria-label": "Filter",
      placeholder: "Filter by name, image or failure",
    }),
    html("select", { name: "label", "aria-label": "Version" }, html("option", { value: "" }, "All versions"), versions),
    html(
      "div",
      {},
      byVerdict,
      toggle("differs", "differs", "≠", "differs", rows.filter(({ differs }) => differs).length),
    ),
  );
  form.addEventListener("submit", (event) => event.preventDefault());
  return form;
}

export function readFilter(form: HTMLFormElement): Filter {
  const data = new FormData(form);
  return {
    words: String(data.get("text")).toLowerCase().split(/\s+/).filter(Boolean),
    verdicts: data.getAll("verdict").map(String),
    label: String(data.get("label")),
    onlyDiffering: data.has("differs"),
  };
}
