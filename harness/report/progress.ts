import { counted } from "../evidence/counted.js";
import { cellId, type CellName, type CellResult } from "../evidence/results.js";
import { colors } from "./colors.js";
import { logText, oneLine } from "../evidence/log-text.js";
import { describeCounts } from "./matrix.js";
import { cellLine } from "./terminal.js";

const onTerminal = process.stdout.isTTY && process.env.TERM !== "dumb";
// It is slow to load, and a log does not need it.
const logUpdate = onTerminal ? await import("log-update") : undefined;

const runningCellsShown = 6;
/** The count of images changes in bursts, and a log needs only the end of each. */
const burstMs = 1000;

/** Shows a run as it goes: redrawn in place on a terminal, and a plain line for each cell elsewhere. */
export class Progress {
  total = 0;
  private imagesLeft = 0;
  private endOfBurst?: NodeJS.Timeout;
  private readonly finished: Pick<CellResult, "verdict">[] = [];
  private readonly running = new Map<string, { cell: CellName; since: number }>();
  private readonly redraw = logUpdate?.createLogUpdate(process.stdout);
  private readonly timer = this.redraw && setInterval(() => this.draw(), 200).unref();

  /** A terminal otherwise keeps a line only for a cell that failed. */
  constructor(private readonly options: { showsEachCell?: boolean } = {}) {}

  print(text: string): void {
    this.persist(logText(text));
  }

  setImagesLeft(count: number): void {
    this.imagesLeft = count;
    if (this.redraw) return;
    clearTimeout(this.endOfBurst);
    this.endOfBurst = setTimeout(() => this.persist(this.describeWhatIsLeft()), burstMs).unref();
  }

  start(cell: CellName): void {
    this.running.set(cellId(cell), { cell, since: performance.now() });
  }

  finish(result: CellResult): void {
    this.running.delete(cellId(result));
    this.finished.push({ verdict: result.verdict });
    const onlyFailures = this.redraw && !this.options.showsEachCell;
    const worthALine = onlyFailures ? result.verdict === "fail" : result.verdict !== "rig-error" || result.seconds > 0;
    if (worthALine) this.persist(`[${this.finished.length}/${this.total}] ${cellLine(result)}`);
  }

  /** A cell that was shown as passed has failed after all. */
  overturn(result: CellResult): void {
    const counted = this.finished.find(({ verdict }) => verdict === "pass");
    if (counted) counted.verdict = result.verdict;
    this.persist(`After its end: ${cellLine(result)}`);
  }

  end(): void {
    clearInterval(this.timer);
    clearTimeout(this.endOfBurst);
    this.redraw?.clear();
    this.redraw?.done();
  }

  private persist(text: string): void {
    if (this.redraw) this.redraw.persist(text);
    else console.log(text);
  }

  private describeWhatIsLeft(): string {
    const images = this.imagesLeft > 0 ? `${counted(this.imagesLeft, "image")} to build and ` : "";
    return `Left: ${images}${counted(this.total - this.finished.length, "cell")} to run.`;
  }

  private draw(): void {
    const width = (process.stdout.columns || 80) - 1;
    const oldest = [...this.running.values()].slice(0, runningCellsShown).map(({ cell, since }) => {
      const seconds = `${Math.floor((performance.now() - since) / 1000)} s`.padStart(6);
      return colors.dim(oneLine(`${seconds}  [${cell.label}] ${cell.scenario}`).slice(0, width));
    });
    const counts = `${this.finished.length}/${this.total} cells: ${describeCounts(this.finished)}, ${this.running.size} running`;
    const left = this.imagesLeft > 0 ? [this.describeWhatIsLeft()] : [];
    this.redraw?.([...oldest, ...left, this.total > 0 ? counts : "Loading scenarios"].join("\n"));
  }
}
