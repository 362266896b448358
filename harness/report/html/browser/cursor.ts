const shownRows = ".row:not([hidden])";
const shownLinks = "td:not([hidden]) a";

const rowSteps: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 };
const columnSteps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

function clamped<T>(items: T[], index: number): T | undefined {
  return items[Math.max(0, Math.min(items.length - 1, index))];
}

/** Makes the grid one tab stop, within which the arrow keys move. */
export class Cursor {
  private current?: HTMLElement;
  /** Kept while passing through a row that spans the columns or lacks this one. */
  private column = 1;

  constructor(private readonly grid: HTMLElement) {
    grid.addEventListener("keydown", (event) => this.move(event));
    grid.addEventListener("focusin", ({ target }) => {
      if (target instanceof HTMLAnchorElement && target !== this.current) this.place(target);
    });
  }

  /** To be called when rows were hidden or shown. */
  settle(): void {
    if (this.current && !this.current.closest("[hidden]")) return;
    const links = [...this.grid.querySelectorAll<HTMLElement>(`${shownRows} ${shownLinks}`)];
    const row = this.current?.closest("tr");
    const next = links.find((link) => row?.contains(link)) ?? links[0];
    if (next) this.place(next);
  }

  place(link: HTMLElement): void {
    this.column = link.closest("td")?.cellIndex ?? 1;
    this.giveTabStop(link);
  }

  focus(): void {
    this.settle();
    this.current?.focus({ preventScroll: true });
    this.reveal();
  }

  /** Scrolls to the current cell, unless its whole row shows below the grid's sticky heading. */
  reveal(): void {
    const row = this.current?.closest("tr")?.getBoundingClientRect();
    const heading = this.grid.querySelector("thead")!.getBoundingClientRect();
    const shows = row && row.top >= heading.bottom - 1 && row.bottom <= innerHeight;
    this.current?.scrollIntoView({ block: shows ? "nearest" : "center", inline: "nearest" });
  }

  /** Keeps the current cell at its height on the screen while `change` makes the rows wrap differently. */
  holdStill(change: () => void): void {
    const top = (): number => this.current?.getBoundingClientRect().top ?? 0;
    const before = top();
    change();
    this.grid.parentElement?.scrollBy(0, top() - before);
  }

  private giveTabStop(link: HTMLElement): void {
    if (this.current) this.current.tabIndex = -1;
    this.current = link;
    link.tabIndex = 0;
  }

  private move(event: KeyboardEvent): void {
    const row = this.current?.closest("tr");
    const [down, across] = [rowSteps[event.key], columnSteps[event.key]];
    if (!this.current || !row || !(down ?? across) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const rows = [...this.grid.querySelectorAll(shownRows)];
    const links = [
      ...(clamped(rows, rows.indexOf(row) + (down ?? 0)) ?? row).querySelectorAll<HTMLElement>(shownLinks),
    ];
    const next = across
      ? clamped(links, links.indexOf(this.current) + across)
      : (links.findLast((link) => (link.closest("td")?.cellIndex ?? 0) <= this.column) ?? links[0]);
    if (!next) return;
    if (across) this.place(next);
    else this.giveTabStop(next);
    // The focus alone would leave a cell where it is, though the scenario's name covers it.
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
