import type { FailureKind } from "./failure-kinds.js";
import type { VariableFate } from "./settings.js";
import type { Route, TrafficEvent } from "./traffic.js";

export const proxyPrograms = ["pullrig", "squid"] as const;
export type ProxyProgram = (typeof proxyPrograms)[number];

/** Something that a scenario did on a node, and all that the lab saw meanwhile. */
export interface Step {
  /** Such as `pull`, `sandbox`, `restart` or `run`. */
  action: string;
  /** The image, unit or command. */
  subject: string;
  node: string;
  client?: string;
  /** The command lines that ran, in order, each as its words. They leave out the wrapping that `env` and `as` add. */
  commands?: string[][];
  /** What was asked in another way than by a command line, such as a CRI call. */
  call?: string;
  /** The environment variables that the scenario gave, each as `NAME=value`. */
  env?: string[];
  /** The shell and user that ran the commands: `root`, `login`, `sudo` or `sudo -E`. */
  as?: string;
  /** How many of the cell's `files` had been written when the step began. */
  filesBefore?: number;
  ok: boolean;
  failure: FailureKind | null;
  route: Route;
  /** The real program's own words. */
  message: string;
  /** The exit status of the command, or of the program of a unit that failed. */
  exitStatus?: number;
  seconds: number;
  traffic: TrafficEvent[];
  /** The variables written for the unit, against those of its running process. */
  settings: VariableFate[];
  journal: string;
}

export interface WrittenFile {
  node: string;
  path: string;
  bytes: number;
  /** The text, or its start when `truncated`. Empty for a binary file. */
  excerpt: string;
  truncated: boolean;
}

export const verdicts = ["pass", "fail", "skipped", "rig-error"] as const;
export type Verdict = (typeof verdicts)[number];

export const severity: Record<Verdict, number> = { skipped: 0, pass: 1, fail: 2, "rig-error": 3 };

/** The label of a scenario that runs once, since containerd's version does not affect it. */
export const anyVersion = "any";

export interface CellName {
  file: string;
  scenario: string;
  label: string;
}

/** What a scenario says of the failure that it shows. The catalogue of failures is drawn from it. */
export interface About {
  /** The cause's code, such as `curly-quotes`. A set-up that works names the cause that it is taken for. */
  code?: string;
  cause: string;
  fix?: string;
  /** The public report that it was rebuilt from, such as `containerd/containerd#12415`. */
  report?: string;
}

/** A node's runtime, or another program of its own whose version matters, such as the kubelet. */
export interface Program {
  name: string;
  version: string;
  node: string;
  /** The scenario chose the node's containerd, so the cell's versions do not describe this node. */
  pinned?: boolean;
}

/** Where a scenario first failed. */
export interface BreakPoint {
  /** The line in the scenario's file. */
  line?: number;
  /** The index in `steps` of the step that did not end as expected. Absent if something other than a step failed. */
  step?: number;
}

/** The packets of one run of a cell. */
export interface Capture {
  /** Its path from the folder of results.json. Absent if there is no file, and then `problem` says why. */
  file?: string;
  packets?: number;
  bytes?: number;
  /** What the file lacks or Wireshark misreads, in sentences. */
  problem?: string;
  /** With `--repeat`, the verdict of the run that it shows. */
  verdict?: Verdict;
}

/** One scenario on one containerd version. */
export interface CellResult extends CellName {
  /** What the binary reports. Null for a scenario that runs once, or when no node image could be had. */
  containerd: string | null;
  systemd: string | null;
  /** What its nodes ran. A node's runtime comes before its other programs. */
  programs?: Program[];
  verdict: Verdict;
  about?: About;
  /** Why the verdict is not `pass`. */
  reason?: string;
  /** Only a failed cell has it, and not in every results file. */
  brokeAt?: BreakPoint;
  /** The command that runs this one cell again. */
  rerun?: string;
  /** The scenario's place in its file, by which a merge restores the order. */
  position?: number;
  /** With `--repeat`. The rest of the result is that of the first run with the worst verdict. */
  repeats?: { runs: number; passed: number };
  /** The seconds that each of its nodes took to boot. */
  boots?: number[];
  /** With `--capture`, one for each run of the cell. */
  captures?: Capture[];
  seconds: number;
  steps: Step[];
  files: WrittenFile[];
}

export const maxShards = 1000;

/** Part `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** What one `pullrig run` was asked to cover. */
export interface RunScope {
  labels: string[];
  shard?: Shard;
  /** The proxy program. It is pullrig's own unless one is given. */
  proxyEngine?: ProxyProgram;
  /** Present when the baseline had another proxy program: which, and how many cells both ran. */
  comparedWith?: { proxyEngine: ProxyProgram; cells: number };
  /** Set by a merge in which other runs had a baseline. */
  noBaseline?: boolean;
}

/** How a cell differs from the baseline. */
export interface Change extends CellName {
  change: "verdict" | "behaviour" | "new" | "gone";
  description: string;
}

export interface Results {
  formatVersion: 1;
  startedAt: string;
  seconds: number;
  cells: CellResult[];
  /** One for a run, and one for each run that went into a merge. */
  runs?: RunScope[];
  /** Errors that belong to no cell. With any, the run counts as a rig error whatever its cells say. */
  errors?: string[];
  /** Present after a merge: what makes it untrustworthy, in sentences. */
  merge?: { missingShards: string[]; conflicts: string[] };
  /** Present when the run had a baseline. */
  changes?: Change[];
}

/** The same for a cell in every run and on every machine. */
export function cellId({ file, scenario, label }: CellName): string {
  return JSON.stringify([file, scenario, label]);
}
