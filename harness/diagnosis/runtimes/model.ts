import type { LoggedFailure } from "../read/log/index.js";
import type { RuntimeName } from "../../runtimes/index.js";
import type { ClusterFacts, Customer, FileRole, NodeFile, RuntimeService } from "../customer.js";
import type { RuntimeDiagnosis } from "../analysis/analysis.js";
import type { LooseKind } from "../loose-kind.js";
import type { Spelling } from "../match/spelling.js";
import type { Stated } from "../options.js";
import type { Places, Reference } from "../places.js";
import type { RuntimeSanitizer } from "../sanitize/placement.js";
import type { Setup } from "../setup.js";
import type { VersionDifference } from "./versions.js";

/** What is known of a node before its files are picked out. */
export interface NodeSigns {
  /** The paths in the input that match any of these patterns. */
  find(...patterns: string[]): string[];
  /** Whether the input has the unit's own file, or a drop-in for it. */
  hasUnit(unit: string): boolean;
  /** The lines of one of the `signFiles`. None if the input lacks it. */
  linesOf(path: string): string[];
}

/** All that a diagnosis knows of a runtime, in the order of its stages. */
export interface RuntimeModel {
  /** The runtime's name, and the unit in which it usually runs. */
  service: RuntimeService;
  /** The units in which it runs on other nodes, such as an agent's. */
  otherUnits?: string[];
  /** Whether a node's files show that it pulls there. The table's order decides between two that both do. */
  isOn(node: NodeSigns): boolean;
  /** The files whose lines `isOn` needs. */
  signFiles?: string[];
  /** What the log tells of it that its files may not. */
  toldBy?(logged: LoggedFailure): Partial<RuntimeService>;
  /** What the node's files and version add to that, once all are read. */
  completeService?(customer: Customer): Partial<RuntimeService>;
  /** Chooses the unit that pulls. By default that is the one of its units that the log or the node has. */
  chooseUnit?(node: NodeSigns, logged?: LoggedFailure): string | undefined;

  /** Where it differs from a plain runtime under a kubelet. */
  kubernetes?: {
    /** It runs nothing but pods, so a node that has it is a Kubernetes node. */
    runsOnlyPods?: boolean;
    /** The kubelet is a part of its own process. */
    hasBuiltInKubelet?: boolean;
    /** The kubelet starts the network plugin. Otherwise the runtime does, and the plugin inherits its variables. */
    kubeletStartsNetworkPlugin?: boolean;
  };

  /** Where its files are, besides those that systemd reads for its unit. */
  places: Places;
  /** Its files as they are known without their paths. The first kind that fits counts, by name before lines. */
  looseKinds?: LooseKind[];
  /** What its package installs, for an input that lacks the unit's own file. */
  packagedUnit?(unit: string): NodeFile;
  /** Where it has a file that was sent without its path, and would be at this one on a node with plain containerd. */
  ownPath?(path: string): string;
  /** The roles of its own configs. A file of an earlier one may name a file of a later one. */
  configRoles: FileRole[];
  /** The files that the `fresh` ones name in the runtime's own ways. */
  references(fresh: readonly NodeFile[], all: readonly NodeFile[], cluster?: ClusterFacts): Reference[];
  /** The names of sosreport's outputs that tell its version, and a line of theirs that captures it. */
  version: { commands: string[]; line: RegExp };

  /** The version of `labRuntime` that pulls on the customer's node, if that can be told. */
  programVersion(node: Pick<Setup, "runtimeVersion" | "files">): string | undefined;
  /** What differs between the versions of `labRuntime`. */
  differences: VersionDifference[];
  /** The built-in versions to use, as for `--containerd`, and why. No label is all of them. */
  assumeVersion(customer: Customer, logged?: LoggedFailure): { label?: string; assumption: string };
  assumeClient(
    files: readonly NodeFile[],
    image: string,
    stated: Stated,
    logged?: LoggedFailure,
    service?: RuntimeService,
  ): Pick<Setup, "client"> &
    Partial<Pick<Setup, "clientArgs" | "clientShell" | "shortName">> & { assumptions: string[] };

  /** In a sentence: why the lab cannot play this node, if it cannot. */
  obstacle?(setup: Setup): string | undefined;
  /** The real program that the lab's node has for it. */
  labRuntime: RuntimeName;
  /** Whether its unit is restarted before the pull. */
  hasDaemon(setup: Setup): boolean;
  sanitizer: RuntimeSanitizer;
  /** Every other address than a registry's own at which its files look for images. */
  mirrorUrls(files: readonly NodeFile[]): string[];
  /** How each need is written. `nearestSetting` makes a check of them, for the `causes.routing` of its diagnosis. */
  spellings: Spelling[];
  diagnosis: RuntimeDiagnosis;
  /** The command that makes changed files count, unless it is a reload of systemd and a restart of the unit. Empty for none. */
  takeEffect?(setup: Setup): string;
}

/** Whether the runtime reads the file for itself. The rest reach it only through systemd. */
export function readsItself({ configRoles }: RuntimeModel, { role }: NodeFile): boolean {
  return [...configRoles, "certificate", "etc-hosts"].includes(role);
}

export function unitsOf({ service, otherUnits = [] }: RuntimeModel): string[] {
  return [service.unit, ...otherUnits];
}
