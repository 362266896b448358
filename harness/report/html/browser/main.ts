import { counted } from "../../../evidence/counted.js";
import type { Page } from "../page.js";
import { filterOf, fragmentOf, noFilter, readAddress, type Address, type Filter } from "./address.js";
import { drawCell } from "./cell.js";
import { Cursor } from "./cursor.js";
import { describeFilter, drawFilters, fillFilters } from "./filters.js";
import { drawFooter, drawHeader } from "./frame.js";
import { Grid, type Entry } from "./grid.js";
import { drawMissingCell, drawNotices } from "./notices.js";
import { button } from "./parts.js";
import { prepareToPrint } from "./print.js";
import { drawRepro } from "./repro.js";
import { showMatches } from "./search.js";
import { render, view } from "./view.js";

const page = JSON.parse(document.getElementById("page")?.textContent ?? "") as Page;
const grid = new Grid(page);
const cursor = new Cursor(grid.element);
const filters = drawFilters(page);
const status = render(view("span", { role: "status" }));
const filterOnPaper = render(view("p", { class: "filter-on-paper" }));
const missingCell = render(view("div"));
const panel = render(view("aside", { hidden: true, tabindex: -1, "aria-labelledby": "cell-name" }));
const clear = button({}, "Clear the filters", () => {
  go({ cell: opened?.cell, filter: noFilter });
  cursor.focus();
});
const nothingLeft = render(view("p", { class: "empty" }, "No scenario matches. ", clear));
let opened: Entry | undefined;

function currentFilter(): Filter {
  return filterOf(new FormData(filters));
}

function applyFilter(): void {
  const filter = currentFilter();
  const shown = grid.show(filter);
  const total = counted(page.rows.length, "scenario");
  status.textContent = shown === page.rows.length ? total : `${shown} of ${total}`;
  filterOnPaper.textContent = describeFilter(filter);
  nothingLeft.hidden = shown > 0;
  cursor.settle();
}

function showCell(entry?: Entry): void {
  const wasOpen = opened !== undefined;
  opened?.link.removeAttribute("aria-current");
  opened = entry;
  if (entry) cursor.place(entry.link);
  cursor.holdStill(() => {
    panel.hidden = !entry;
    document.body.classList.toggle("split", !!entry);
  });
  if (!entry) return wasOpen ? cursor.focus() : undefined;
  entry.link.setAttribute("aria-current", "true");
  cursor.reveal();
  panel.replaceChildren(render(drawCell(page, entry.row, entry.cell, closeCell)));
  showMatches(panel, currentFilter().text);
  panel.scrollTop = 0;
  panel.focus();
}

function followAddress(): void {
  const { cell, filter } = readAddress(location.hash);
  fillFilters(filters, page.repro ? noFilter : filter);
  applyFilter();
  const entry = grid.find(cell);
  missingCell.replaceChildren(cell && !entry ? render(drawMissingCell(page, cell)) : "");
  showCell(entry);
  if (cell && !entry) missingCell.scrollIntoView({ block: "nearest" });
}

/** Setting `location.hash` would let the browser scroll, and move the focus. */
function go(address: Address): void {
  if (fragmentOf(address) !== location.hash) history.pushState(null, "", fragmentOf(address));
  followAddress();
}

function closeCell(): void {
  go({ filter: currentFilter() });
}

/** A link names only its cell. Following one here keeps the filter, unless that hides the cell's row. */
function onClick(event: MouseEvent): void {
  const link = (event.target as Element).closest("a");
  const entry = link && grid.find(readAddress(link.hash).cell);
  if (!entry || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go({ cell: entry.cell, filter: entry.link.closest("tr")?.hidden ? noFilter : currentFilter() });
}

function onFilterInput(): void {
  applyFilter();
  missingCell.replaceChildren();
  showMatches(panel, opened ? currentFilter().text : "");
  history.replaceState(null, "", fragmentOf({ cell: opened?.cell, filter: currentFilter() }));
}

function onKey(event: KeyboardEvent): void {
  const search = filters.querySelector("input");
  if (event.key === "Escape" && opened) {
    // In the search box, it would also clear the text.
    event.preventDefault();
    closeCell();
  }
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !page.repro && event.target !== search) {
    event.preventDefault();
    search?.focus();
  }
}

document.title = `${page.title} · pullrig`;
const above = page.repro
  ? drawRepro(page.repro)
  : [drawHeader(page, status), drawNotices(page), filters, filterOnPaper];
// A reproduction that built no node has no cells.
const below = page.repro && page.rows.length === 0 ? [] : [grid.element, nothingLeft, drawFooter(page)];
const main = render(view("main", { class: page.repro && "repro", tabindex: -1 }, missingCell, above, below));
document.body.replaceChildren(main, panel);
// The keys scroll only what has the focus, and the document itself has nothing to scroll.
main.focus({ preventScroll: true });
filters.addEventListener("input", onFilterInput);
addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", () => prepareToPrint(page, grid));
followAddress();
