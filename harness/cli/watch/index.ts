import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { messageOf, UsageError } from "../../support/errors.js";
import { counted } from "../../evidence/counted.js";
import { oneLine } from "../../evidence/log-text.js";
import { setAsideResults } from "../../report/earlier-results.js";
import { describeTotals } from "../../report/run-problems.js";
import { cellDefinition } from "../../report/terms.js";
import { prepareOutput } from "../../report/write-reports.js";
import type { RunPlan } from "../../vitest/run-messages.js";
import { displayPath, filesAt } from "../../vitest/scenario-files.js";
import { selectScenarios } from "../../vitest/selection.js";
import { printNotes, printVerdicts, saveResults } from "../conclude.js";
import { catchInterrupts } from "../interrupts.js";
import { DiskWatcher } from "./disk-watcher.js";
import { changedAmong, joinRuns, type FileRun } from "./latest-runs.js";
import { Reruns } from "./reruns.js";

const namesShown = 3;

function listOf(paths: Iterable<string>): string {
  const names = [...new Set(paths)].map((path) => displayPath(path) || ".");
  const more = names.length > namesShown ? ` and ${names.length - namesShown} more` : "";
  return oneLine(names.slice(0, namesShown).join(", ") + more);
}

/** `pullrig run --watch`. A scenario file runs whenever it has no verdicts for the present state of its inputs. */
class Watch {
  private readonly latest = new Map<string, FileRun>();
  private readonly out: string;
  private readonly reruns: Reruns;
  private readonly disk: DiskWatcher;
  private files: string[] = [];
  /** Whether the reports hold all that is in `latest`. */
  private isReported = false;
  private hasReported = false;
  private isStopped = false;
  private isAskedForAll = false;
  private wake = (): void => undefined;

  constructor(
    private readonly places: string[],
    private readonly plan: RunPlan,
    private readonly outAsGiven: string,
  ) {
    this.out = resolve(outAsGiven);
    this.reruns = new Reruns(plan, this.out);
    this.disk = new DiskWatcher(this.out, () => {
      this.reruns.cancelIfOvertaken();
      this.wake();
    });
  }

  async untilStopped(): Promise<void> {
    try {
      while (!this.isStopped) {
        const woken = new Promise<void>((resolve) => (this.wake = resolve));
        await this.disk.watchOnly(this.pathsToWatch());
        const due = await this.filesDue();
        if (this.isStopped) break;
        if (due.length > 0) await this.run(due);
        else if (!this.isReported) await this.report();
        else await woken;
      }
      if (!this.isReported && this.files.every((file) => this.latest.has(file))) await this.report();
    } finally {
      await Promise.all([this.disk.close(), this.reruns.close()]);
    }
  }

  runAll(): void {
    this.isAskedForAll = true;
    this.wake();
  }

  stop(): void {
    this.isStopped = true;
    this.reruns.interrupt();
    this.wake();
  }

  private get fileRuns(): FileRun[] {
    return this.files.flatMap((file) => this.latest.get(file) ?? []);
  }

  private pathsToWatch(): string[] {
    return [...this.places, ...this.fileRuns.flatMap(({ inputs }) => [...inputs.keys()])];
  }

  /** Says what has changed, and forgets the verdicts that no longer hold. */
  private async filesDue(): Promise<string[]> {
    const before = this.files;
    // A file that an editor is just replacing may vanish while it is listed. Its return wakes the loop again.
    this.files = await filesAt(this.places).catch(() => before);
    const stamps = new Map<string, string>();
    const added = this.files.filter((file) => !before.includes(file));
    const changed = [...added, ...before.filter((file) => !this.files.includes(file))];
    for (const [file, { inputs }] of this.latest) {
      const edited = changedAmong(inputs, this.out, stamps);
      changed.push(...edited);
      if (edited.length > 0 || this.isAskedForAll || !this.files.includes(file)) this.latest.delete(file);
    }
    this.isAskedForAll = false;
    if (changed.length > 0) this.isReported = false;
    if (changed.length > 0 && (before.length > 0 || this.hasReported)) console.log(`\nChanged: ${listOf(changed)}`);
    return this.files.filter((file) => !this.latest.has(file));
  }

  private async run(files: string[]): Promise<void> {
    console.log(`Running ${listOf(files)}${this.hasReported ? "" : `. ${cellDefinition}`}`);
    this.isReported = false;
    await setAsideResults(this.out);
    if (this.isStopped) return;
    const { results, fileRuns } = await this.reruns.run(files);
    for (const [file, fileRun] of fileRuns) this.latest.set(file, fileRun);
    if (results?.cells.length) printVerdicts(results);
    else if (this.isStopped) this.latest.clear();
    if (!this.isStopped) await this.reruns.replaceSpentThread();
  }

  /** A filter that matches nothing ends the command at first, as a typo. Later it is an edit's doing, which the next may undo. */
  private selectionError(): string | undefined {
    if (this.fileRuns.some(({ problem }) => problem)) return undefined;
    try {
      selectScenarios(
        this.fileRuns.flatMap(({ scenarios }) => scenarios),
        this.plan,
      );
      return undefined;
    } catch (error) {
      if (!this.hasReported || !(error instanceof UsageError)) throw error;
      return messageOf(error);
    }
  }

  private async report(): Promise<void> {
    const selectionError = this.selectionError();
    const results = joinRuns(this.fileRuns);
    if (selectionError) results.errors = [...(results.errors ?? []), selectionError];
    const covered = `the latest verdicts of ${counted(this.files.length, "file")}: ${describeTotals(results)}`;
    await prepareOutput(this.outAsGiven);
    await saveResults(results, this.outAsGiven);
    printNotes(results, this.outAsGiven);
    console.log(`Results in ${oneLine(this.outAsGiven)} hold ${covered}.`);
    this.isReported = this.hasReported = true;
    if (this.isStopped) return;
    console.log(`Waiting for a change. ${process.stdin.isTTY ? "Enter runs everything again, and " : ""}Ctrl-C ends.`);
  }
}

/** Runs the scenarios at `places`, and again as they are edited, until a signal comes. Returns the exit status. */
export async function watchScenarios(places: string[], plan: RunPlan, out: string): Promise<number> {
  const watch = new Watch(places, plan, out);
  const interrupts = catchInterrupts(() => watch.stop());
  const keys = process.stdin.isTTY ? createInterface(process.stdin).on("line", () => watch.runAll()) : undefined;
  await watch.untilStopped().finally(() => {
    keys?.close();
    interrupts.release();
  });
  return interrupts.status ?? 0;
}
