import type { About, CellName } from "../evidence/results.js";
import type { Column } from "./columns.js";
import type { Lab } from "./lab.js";

/** The containerd that a cell runs on. */
export interface Containerd {
  /** What the binary reports, such as "1.7.24". */
  version: string;
  /** The cell's column, such as "1.7". */
  label: string;
  /** Whether the version lies in a semver range, such as ">=2" or "1.6 || 1.7". */
  satisfies(range: string): boolean;
}

export interface ScenarioContext {
  lab: Lab;
  containerd: Containerd;
}

export interface ScenarioOptions {
  /** The versions that it applies to, as a semver range; or "any" to run once, on the default node. */
  containerd?: string;
  /** The cause and the fix in words, which results carry. */
  about?: About;
  /** It waits out a long timer, so a first run starts it early. Later runs go by the times that they measured. */
  slow?: boolean;
}

export type ScenarioBody = (context: ScenarioContext) => Promise<void> | void;

/** A scenario as `list` knows it, without its code. */
export interface ScenarioSummary {
  /** The file's absolute path. */
  path: string;
  name: string;
  options: ScenarioOptions;
}

/** What `scenario.only`, `scenario.skip` and `scenario.fails` set. */
export interface Modifiers {
  only?: boolean;
  /** Why it does not run. */
  skip?: string;
  fails?: boolean;
}

export interface ScenarioDefinition extends ScenarioSummary, Modifiers {
  body: ScenarioBody;
}

/** One scenario on one containerd. */
export interface PlannedCell {
  name: CellName;
  definition: ScenarioDefinition;
  column: Column;
  /** The command that runs it alone. */
  rerun: string;
}
