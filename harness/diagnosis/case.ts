import { UsageError } from "../support/errors.js";
import {
  errorsOfJournals,
  errorsOfLog,
  findComplaints,
  findGap,
  readLog,
  type LoggedFailure,
} from "./read/log/index.js";
import { runtimeOf } from "./runtimes/index.js";
import { assumeImage } from "./assume/image.js";
import { assumeSetup } from "./assume/setup.js";
import { loggedCalls, unknownCaller, type LoggedCall } from "./cluster/logged-calls.js";
import { clusterWarnings } from "./cluster/warnings.js";
import type { Customer } from "./customer.js";
import { faultsOf, type Faults } from "./facts/table.js";
import type { Finding, Unexplained } from "./findings.js";
import type { Setup } from "./setup.js";
import {
  gatherEvidence,
  possibleNetworks,
  probedNetwork,
  type NetworkEvidence,
  type PossibleNetwork,
  type Probed,
} from "./networks/index.js";
import { obstacleIn } from "./obstacles.js";
import { readFlags, type CaseFlags } from "./options.js";
import { readCustomer } from "./read/index.js";
import { leftOutOfLab } from "./sanitize/left-out.js";
import { type ProbedFinding, probedFindings } from "./find/probed.js";
import { certainFindings } from "./find/stated.js";

/** All that is known before the lab starts. */
export interface Case {
  customer: Customer;
  setup: Setup;
  assumptions: string[];
  /** What is kept out of the lab, in words. */
  leftOut: string[];
  /** What would go wrong on this node, though it is not the failure. */
  warnings: string[];
  /** What nothing accounts for, as far as that can be told before any experiment. */
  unexplained: Unexplained[];
  /** The error to explain: from `--log`, or else from the archive's journals. */
  logged?: LoggedFailure;
  /** Every distinct error of that evidence that still counts. There may be some though none is `logged`. */
  errors: LoggedFailure[];
  /** The log's failed calls within the cluster. It is empty if what failed is a pull. */
  calls: LoggedCall[];
  evidence: NetworkEvidence;
  probed: Probed;
  /** What the facts of the machine show. */
  faults: Faults;
  /** The causes that the errors or those facts leave no doubt of. */
  certain: Finding[];
  /** The causes that the probe shows. */
  probeFindings: ProbedFinding[];
  /** The networks that fit the evidence, in groups, the likeliest group first. */
  networks: PossibleNetwork[][];
  /** Why the lab cannot play this node at all. */
  obstacle?: string;
  /** The versions to try, written as for `--containerd`. Without it, every built-in version is tried. */
  versions?: string;
  /** What was assumed to choose them. It is among the `assumptions`. */
  versionAssumption?: string;
  versionDoubt?: string;
}

function errorsGiven(log: string, path: string, image?: string): Pick<Case, "logged" | "errors"> {
  const found = errorsOfLog({ source: path === "-" ? "standard input" : path, text: log }, image);
  // systemd's word that it ignored a proxy's line is reason enough to look, as with no log.
  if (found.logged || findComplaints(log).length > 0) return found;
  const advice = findGap(log, []) ?? "Give the log with the error in it, or drop --log.";
  throw new UsageError(`${path} has no failure that pullrig knows. ${advice}`);
}

/** Reads the input and settles the assumptions. It needs no engine, so bad input is refused before one starts. */
export async function prepareCase(paths: string[], flags: CaseFlags, alreadyReadLog?: string): Promise<Case> {
  const stated = readFlags(flags);
  const log = flags.log === undefined ? undefined : (alreadyReadLog ?? (await readLog(flags.log)));
  const given = log === undefined ? undefined : errorsGiven(log, flags.log!, flags.image);
  const { runtime, needsContainerd } = stated;
  const customer = await readCustomer(
    paths,
    {},
    { stated: runtime, needsContainerd, logged: given?.logged, logPath: flags.log, image: flags.image },
  );
  const asked = flags.image ?? customer.probe?.image;
  const { logged, errors } = given ?? errorsOfJournals(customer.journals ?? [], asked);
  if (logged && !given) Object.assign(customer.runtime, runtimeOf(customer).toldBy?.(logged));

  const { image, imageIsMadeUp } = assumeImage(flags.image ?? given?.logged?.image ?? asked, logged, log !== undefined);
  const { setup: assumed, assumptions } = assumeSetup(customer, stated, image, logged, log);
  const evidence = gatherEvidence(customer, stated, { ...assumed, imageIsMadeUp }, logged, log);
  const { setup } = evidence;
  const seenByProbe = probedNetwork(evidence);
  const faults = faultsOf(evidence, seenByProbe.possible?.network);
  const probed: Probed = faults.stoppedProbe ? { notes: seenByProbe.notes } : seenByProbe;
  const onlyNetwork = faults.replay ?? probed.possible;
  const version = flags.containerd === undefined ? runtimeOf(setup).assumeVersion(customer, logged) : undefined;
  const inCluster = logged?.notAPull === "cluster";
  const calls = inCluster ? loggedCalls(errors, setup) : [];
  const { leftOut, unknown } = leftOutOfLab(setup, customer);
  return {
    customer,
    calls,
    setup,
    logged,
    errors,
    evidence,
    probed,
    faults,
    certain: certainFindings(errors, faults, evidence.hasProxy),
    probeFindings: probedFindings(evidence, probed),
    networks: onlyNetwork ? [[onlyNetwork]] : possibleNetworks(evidence),
    obstacle:
      inCluster && calls.length === 0 ? unknownCaller : (obstacleIn(evidence) ?? faults.obstacle ?? probed.obstacle),
    assumptions: [
      ...customer.assumptions,
      ...(version ? [version.assumption] : []),
      ...(inCluster ? [] : assumptions),
      ...probed.notes,
    ],
    leftOut,
    unexplained: unknown,
    warnings: [...clusterWarnings(setup, calls), ...faults.warnings],
    versions: flags.containerd ?? version?.label,
    versionAssumption: version?.assumption,
  };
}
