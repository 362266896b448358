import { stripVTControlCharacters } from "node:util";
import { RigError } from "../../support/errors.js";
import { remedyFor } from "./remedies.js";

export type OnProgress = (line: string) => void;

const keptLines = 200;
const shownLines = 15;
const reminderSeconds = 15;

/** A build that ran and failed. Its output is still in the log. */
export class BuildFailure extends RigError {}

export function maskCredentials(text: string): string {
  return text.replace(/(:\/\/)[^\s/]*@/g, "$1***@");
}

/** One image's build: a few short lines of progress for people, and the real output in case it fails. */
export class BuildLog {
  private readonly started = performance.now();
  private readonly reminder = setInterval(() => this.report(this.current), reminderSeconds * 1000).unref();
  private current = "starting";
  private output: string[] = [""];
  private readonly warnings: string[] = [];

  constructor(
    private readonly name: string,
    private readonly onProgress: OnProgress,
  ) {}

  stage(stage: string): void {
    if (stage === this.current) return;
    this.current = stage;
    this.reminder.refresh();
    this.report(stage);
  }

  /** The build tries another way. What it has printed so far is no longer the cause of a failure. */
  changeCourse(warning: string): void {
    this.onProgress(`${this.name}: warning: ${warning}`);
    this.warnings.push(warning);
    this.output = [""];
  }

  write(chunk: string): void {
    const lines = `${this.output.pop()}${stripVTControlCharacters(chunk)}`.split(/\r?\n/);
    this.output = [...this.output, ...lines].slice(-keptLines);
  }

  get text(): string {
    return maskCredentials(this.output.filter((line) => line.trim()).join("\n"));
  }

  failure(cause: string): BuildFailure {
    this.write(`\n${cause}`);
    const tail = this.text.split("\n").slice(-shownLines);
    const ending = ["The build ended with:", ...tail.map((line) => `  ${line}`), remedyFor(tail.join("\n"))];
    return new BuildFailure(this.explain(ending.join("\n")));
  }

  /** The message for a failure of this build. */
  explain(cause: string): string {
    const earlier = this.warnings.map((warning) => `Earlier, ${warning}.\n`).join("");
    return `Could not build the image "${this.name}". ${earlier}${cause}`;
  }

  close(): void {
    clearInterval(this.reminder);
  }

  private report(stage: string): void {
    const seconds = Math.round((performance.now() - this.started) / 1000);
    this.onProgress(`${this.name}: ${stage}${seconds > 0 ? ` (${seconds} s)` : ""}`);
  }
}
