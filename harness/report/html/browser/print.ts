import type { Page } from "../page.js";
import { drawCell } from "./cell.js";
import type { Grid } from "./grid.js";
import { render, view } from "./view.js";
import { needsAttention } from "./words.js";

/** More would leave a cell too narrow for its words. */
const mostColumns = 5;

/** Paper cannot scroll sideways, so many versions are shared evenly among copies of the grid. */
function tablesFor({ element }: Grid): HTMLElement[] {
  const labels = [...element.querySelectorAll<HTMLElement>("thead [data-label]:not([hidden])")].map(
    ({ dataset }) => dataset.label,
  );
  const count = Math.max(1, Math.ceil(labels.length / mostColumns));
  return Array.from({ length: count }, (_, index) => {
    const own = labels.filter((_label, at) => Math.floor((at * count) / labels.length) === index);
    const table = element.cloneNode(true) as HTMLElement;
    for (const cell of table.querySelectorAll<HTMLTableCellElement>("th, td")) {
      if ("label" in cell.dataset && !own.includes(cell.dataset.label)) cell.remove();
      if (cell.colSpan > 1) cell.colSpan = own.length + Number(cell.tagName === "TH");
    }
    return table;
  });
}

/** Paper has no clicks, so the open cell and each that failed follow the grid, with every part unfolded. */
export function prepareToPrint(page: Page, grid: Grid): void {
  const cells = grid.entries
    .filter(({ cell, link }) => link.ariaCurrent || (needsAttention(cell) && !link.matches(".unmatched")))
    .map(({ row, cell }) => drawCell(page, row, cell));
  const appendix = render(view("div", { class: "appendix" }, cells));
  const tables = render(view("div", { class: "grid-on-paper" }, tablesFor(grid)));
  grid.element.after(tables);
  document.body.append(appendix);
  const folded = document.querySelectorAll<HTMLDetailsElement>(":is(main, .appendix) details:not([open])");
  for (const part of folded) part.open = true;
  const restore = (): void => {
    tables.remove();
    appendix.remove();
    for (const part of folded) part.open = false;
  };
  addEventListener("afterprint", restore, { once: true });
}
