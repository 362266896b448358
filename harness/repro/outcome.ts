import type { FailureKind } from "../evidence/failure-kinds.js";
import type { Route } from "../evidence/traffic.js";
import type { Customer } from "../diagnosis/customer.js";
import type { PossibleNetwork } from "../diagnosis/networks/network.js";
import type { Setup } from "../diagnosis/setup.js";
import type { Cause, Finding, Observation, Remedy, Unexplained } from "../diagnosis/findings.js";

interface TriedFix extends Remedy {
  /** It has met the whole burden of proof. */
  proved: boolean;
  /** What else it changes, and what its causes take for granted, in sentences. */
  doubts: string[];
  /** What a fresh node did with it, under a rejecting firewall. */
  observed: Observation;
}

/** What the search found in one network. */
export interface Explanation {
  causes: Cause[];
  /** All remedies together. */
  fix?: TriedFix;
  /** A fix takes a proxy, and none is known. */
  needsProxy?: boolean;
}

export interface Alternative extends Explanation {
  possible: PossibleNetwork;
  /** This is the customer's set-up, in that network. */
  setup: Setup;
}

export const reproVerdicts = ["proved", "reproduced", "diagnosed", "ambiguous", "works", "cannot-tell"] as const;
export type ReproVerdictName = (typeof reproVerdicts)[number];

/** What the lab showed on one version, before it is weighed. */
export interface Experiment extends Explanation {
  /** Such as "1.7". */
  label: string;
  /** This is the customer's set-up, in the network that the other fields are about. */
  setup: Setup;
  observed: Observation;
  /** Null if the pull worked. */
  failure: FailureKind | null;
  route: Route;
  /** It failed, and in the way that the log shows if there is one. */
  reproduced: boolean;
  matchesLog: boolean | null;
  /** The networks in which the failure matches, the likeliest first. */
  alternatives: Alternative[];
  /** The alternatives need different fixes. */
  isAmbiguous?: boolean;
  /** What the evidence leaves open about those networks, in sentences. */
  doubts: string[];
}

/** The outcome of `repro` on one version. Once concluded, it has causes and a fix only if it is proved or reproduced. */
export interface VersionOutcome extends Experiment {
  verdict: ReproVerdictName;
}

/** One command for the node, and what each of its outcomes means. */
export interface NextCheck {
  command: string;
  meanings: string[];
}

/** All that `repro` hands over. Nothing in it is redacted. */
export interface Reproduction {
  verdict: ReproVerdictName;
  doubts: string[];
  nextCheck?: NextCheck;
  /** What would go wrong on this node, though it is not the failure. */
  warnings: string[];
  customer: Customer;
  setup: Setup;
  /** What was assumed in reading the input, and about the network and the version. */
  assumptions: string[];
  /** What the answer takes for granted, since the probe did not see it and the user did not state it. */
  restsOn: string[];
  /** What was kept out of the lab, in words. */
  leftOut: string[];
  /** The customer's error, from `--log` or the archive's journal. */
  logged?: { kind: FailureKind; message: string; source: string };
  /** The likeliest comes first, whatever the verdict. */
  findings: Finding[];
  unexplained: Unexplained[];
  outcomes: VersionOutcome[];
}
