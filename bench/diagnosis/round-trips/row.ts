import type { NodeOptions } from "../../../harness/lab/index.js";
import type { MachineName } from "./machines.js";
import type { Site } from "./site.js";

/** A customer's node, and what is wrong with it. All rows are model-labelled. */
export interface Row {
  name: string;
  /** The true cause, in words. */
  cause: string;
  /** A right answer names one of these paths or cause codes. A healthy node has none. */
  blames: string[];
  machine: MachineName;
  /** The containerd version, which also decides Docker's and podman's. */
  version?: string;
  node?: NodeOptions;
  image?: string;
  /** Further arguments of `collect.sh`. */
  collect?: string[];
  healthy?: true;
  /** Sets up the network and the node's files. The daemon is restarted afterwards. */
  arrange(site: Site): unknown;
  /** What happens to the node once its daemon runs. */
  later?(site: Site): unknown;
  /** Undoes the true cause, which shows that the label is right. The daemon is restarted afterwards. */
  cure?(site: Site): unknown;
  /** The cure takes a fact that is nowhere on the node. */
  beyondAdvice?: true;
  /** A shell line that must still succeed after the fix. */
  keeps?: string;
  /** Whether `repro` was right when it first met the node. Absent if that was not recorded. */
  rightAtFirstSight?: boolean;
  /** The exact verdict and cause codes, where only one answer is right. */
  verdict?: string;
  codes?: string[];
}

export interface RoundTrip extends Row {
  set: string;
}
