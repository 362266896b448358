import { oneLine } from "../../evidence/log-text.js";
import type { Inputs } from "../../vitest/module-inputs.js";
import { displayPath } from "../../vitest/scenario-files.js";
import { noStamp, stampOf } from "../../vitest/stamps.js";

/** Tells a user's edit of what a scenario gave the lab from the scenario's own writing, which would rerun it for ever. */
export class HandedPaths {
  /** By scenario file, the paths that changed during its last run. */
  private readonly changedDuringRun = new Map<string, string[]>();

  constructor(private readonly out: string) {}

  /** Takes the stamps that the paths had as the lab read them, and gives those for which the verdicts count. */
  afterRun(file: string, handed: Iterable<[path: string, stamp: string]>): Inputs {
    const changedBefore = this.changedDuringRun.get(file) ?? [];
    const changed: string[] = [];
    const inputs: Inputs = new Map();
    for (const [path, stamp] of handed) {
      // What is gone by now was most likely the scenario's own temporary file.
      const now = stampOf(path, this.out);
      if (now !== stamp && now !== noStamp) changed.push(path);
      const isOwnWriting = changed.includes(path) && changedBefore.includes(path);
      if (isOwnWriting) {
        const name = oneLine(displayPath(path) || ".");
        console.log(
          `${name} changed during two runs in a row. If that was your edit and not a scenario's, save it again.`,
        );
      }
      inputs.set(path, isOwnWriting || now === noStamp ? now : stamp);
    }
    this.changedDuringRun.set(file, changed);
    return inputs;
  }
}
