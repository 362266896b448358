// What `pullrig run` and its vitest worker, a thread of the same process, say to each other.
import type { CellName, CellResult, Shard } from "../evidence/results.js";
import type { Column } from "../lab/columns.js";
import type { ProxyProgram } from "../services/protocol.js";
import type { ScenarioSummary } from "../lab/definition.js";
import type { Selection } from "./selection.js";

export const channelName = "pullrig-run";

export interface RunPlan extends Selection {
  columns: Column[];
  concurrency?: number;
  /** How often each cell runs. */
  repeat?: number;
  shard?: Shard;
  proxyProgram?: ProxyProgram;
  /** Rewrites the snapshots that differ. */
  update?: boolean;
  /** Prints commands' output as it comes. */
  showOutput?: boolean;
  /** The results folder, if each cell's packets are to be saved there. */
  captureInto?: string;
  /** Keeps each cell open after its scenario, until the interrupt. */
  hold?: boolean;
  /** Set if the run is one of many in its thread. `out` is the results folder, whose changes are no edits. */
  watch?: { out: string };
}

export interface HeldCell {
  result: CellResult;
  nodes: { name: string; containerId: string }[];
  images: string[];
  proxyUrl: string;
}

export interface WorkerRequest {
  files: string[];
  /** Without one, the files are only loaded and listed. */
  plan?: RunPlan;
}

export type WorkerEvent =
  | { type: "loading"; file: string }
  | { type: "loaded"; scenarios: ScenarioSummary[] }
  | { type: "planned"; cells: CellName[] }
  /** Names the rig that the thread now has, if it has one. */
  | { type: "rig"; runId?: string }
  | { type: "progress"; line: string }
  | { type: "images left"; count: number }
  | { type: "log"; text: string }
  | { type: "started"; cell: CellName }
  | { type: "held"; cell: HeldCell }
  | { type: "finished"; result: CellResult }
  /** A cell that had finished as passed has failed after all. */
  | { type: "overturned"; result: CellResult }
  /** It belongs to no cell. */
  | { type: "error"; message: string }
  /** Under `--watch`, a file that cannot be loaded does not keep the others from running. */
  | { type: "unloadable"; file: string; message: string }
  /** Under `--watch`, a scenario of `file` has handed `path` to its lab. */
  | { type: "handed"; file: string; path: string; stamp: string }
  /** The thread must serve no further run. A reason is given if the user can avoid that. */
  | { type: "spent"; reason?: string }
  /** The answer to each command. */
  | { type: "stopping" }
  | { type: "refused"; message: string };

export const interruptedReason = "The run was interrupted.";

/** Both end every cell. An interrupt also removes the rig. */
export type WorkerCommand = { type: "interrupt" | "cancel" };

declare module "vitest" {
  interface ProvidedContext {
    pullrig: WorkerRequest;
  }
}
