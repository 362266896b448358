import type { CauseCode } from "./causes/table/index.js";
import type { Step } from "../evidence/results.js";
import type { Customer } from "./customer.js";
import type { Setup } from "./setup.js";

/** What a set-up did on a real node. Nothing in it is redacted. */
export interface Observation {
  containerd: string;
  /** The real program that fetched, if it is not containerd. */
  program?: { name: string; version: string };
  systemd: string;
  /** The last start of the runtime's unit, with what systemd logged. With no daemon, it is the pull. */
  restart: Step;
  /** The daemon's variables. Undefined if it is not running. */
  environment?: Record<string, string>;
  /** Undefined if the daemon did not start. */
  pull?: Step;
}

export interface PullEvidence extends Observation {
  /** As it stands after the fixes so far. */
  setup: Setup;
  outsideSettings: Customer["outsideSettings"];
}

export interface Cause {
  /** Such as `curly-quotes`. */
  code: CauseCode;
  /** The path on the customer's node, and the line as the customer has it. Null where no file or line is to blame. */
  file: string | null;
  line: number | null;
  /** In plain words. It never quotes a password. */
  explanation: string;
  /** Set if it explains a pull that failed in the network: the hosts that the pull tried. */
  triedHosts?: string[];
}

export interface Remedy {
  /** The smallest change that mends the cause. */
  setup: Setup;
  /** What the change itself cannot tell, such as what it takes for granted. Its steps are made from `setup`. */
  caveats?: string[];
  /** The names of the settings that it means to change, besides those on the blamed line and those of a proxy or registry. */
  touches?: string[];
}

export interface Diagnosis extends Cause {
  remedy?: Remedy;
  /** What it takes for granted, which only a log of this very failure would show. */
  unlessLogged?: string;
  /** It names a symptom, for when no check knows the reason. */
  isFallback?: boolean;
}

/** What a finding rests on: a fix that the lab proved, a failure that it replayed, the node's own evidence, or a guess. */
export const bases = ["proved", "reproduced", "seen", "likely"] as const;

/** A cause as the user is told it. */
export interface Finding extends Cause {
  basis: (typeof bases)[number];
  remedy?: Remedy;
  /** The set-up that the remedy changes, if it was found in another network than the answer's own. */
  before?: Setup;
}

/** An error, a failed step of the probe or a setting that no finding accounts for. It rules out `works` and `proved`. */
export interface Unexplained {
  /** Where it stands, such as `/etc/containerd/config.toml:12` or `the journal, line 40`. */
  source: string;
  /** For a setting this is its name, and never its value. */
  text: string;
}
