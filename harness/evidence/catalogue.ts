import type { FailureKind } from "./failure-kinds.js";
import type { About } from "./results.js";

export interface SetUp extends About {
  /** Under scenarios/. */
  file: string;
  scenario: string;
  /** The labels of the versions on which this holds. */
  versions: string[];
  /** Unless the node had containerd alone: the versions of each program by its name, the runtime first. */
  programs?: Record<string, string[]>;
}

/** One message that one scenario brings about. */
export interface Failure extends SetUp {
  kind: FailureKind;
  /** `…`, `ADDRESS`, `PORT`, `TIME` and `N` stand for what varies. */
  message: string;
}

export interface Catalogue {
  formatVersion: 1;
  /** The labels of every version that was run. */
  versions: string[];
  failures: Failure[];
  /** Set-ups with the versions on which no step of theirs fails. */
  working: SetUp[];
}
