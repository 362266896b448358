// Runs the checks of causes on the node's own evidence, in each way that it can be read.
import { groupsOf } from "../../evidence/groups-of.js";
import { diagnose } from "../analysis/index.js";
import type { Case } from "../case.js";
import type { Diagnosis, PullEvidence, Finding } from "../findings.js";
import { namedMirrors } from "../mirrors.js";
import { runtimeOf } from "../runtimes/index.js";
import { possibleNetworks, type PossibleNetwork } from "../networks/index.js";
import type { LoggedFailure } from "../read/log/index.js";
import type { Setup } from "../setup.js";
import { nodesIn, withError, withFailedStart } from "./observations.js";
import { predictedPull, proxyUsedFor } from "./predict.js";

/** The likeliest cause in one network, on one version, with a mirror asked or not. */
interface CheckedCause {
  before: Setup;
  diagnosis?: Diagnosis;
  /** The files, read by themselves, lead to the very failure that the node reported. */
  isBorneOut?: boolean;
}

const lacksProxy = ({ setup }: PullEvidence): boolean => setup.network.proxy.basis === "placeholder";

/** A fix that has the made-up proxy in it is never offered. */
function offered(diagnosis: Diagnosis | undefined, { setup }: PullEvidence): Diagnosis | undefined {
  const { basis, host } = setup.network.proxy;
  const after = diagnosis?.remedy?.setup;
  if (!after || basis !== "placeholder") return diagnosis;
  const written = [...after.files.map(({ content }) => content), ...Object.values(after.clientEnv)];
  return written.some((text) => text.includes(host)) ? { ...diagnosis, remedy: undefined } : diagnosis;
}

function readingsOfError(possible: PossibleNetwork, logged: LoggedFailure, known: Case): CheckedCause[] {
  // A refusal by the proxy does not show that the node could reach the host by itself.
  const guessesDirectWay = possible.network.internal.length > known.setup.network.internal.length;
  return nodesIn(possible.network, known).flatMap((node) => {
    const predicted = predictedPull(node);
    return withError(node, logged, known).map((evidence) => {
      const diagnosis = offered(diagnose(evidence)[0], node);
      const agrees = evidence.pull ? predicted.failure === evidence.pull.failure : Boolean(diagnosis?.line);
      // A guessed network grants its own fault, so only the probe can show a cause that lies in no file.
      const isWitnessed = Boolean(known.probed.possible ?? (diagnosis?.file && !guessesDirectWay));
      return {
        before: node.setup,
        diagnosis,
        isBorneOut: agrees && isWitnessed && !possible.doubt && !diagnosis?.unlessLogged && !diagnosis?.isFallback,
      };
    });
  });
}

function readingsOfFiles(possible: PossibleNetwork, known: Case): CheckedCause[] {
  // With no image the lab only starts the daemon, but the files can still be read for a pull from any outside host.
  const { network } = known.setup.imageIsMadeUp === "wholly" ? known.setup : possible;
  const isGuessed = !known.probed.possible && !known.evidence.stated.describesNetwork;
  const mayUseMirror = namedMirrors(known.setup).size > 0;
  return nodesIn(network, known).map((node) => {
    // A config that does not parse is the one refusal that the checks can tell without the daemon's words.
    const refusals = known.customer.runningEnvironment
      ? []
      : diagnose(withFailedStart(node, { kind: "config-invalid", message: "" }));
    const refused = refusals.find(({ code }) => code === "config-syntax" || code === "json-syntax");
    // A node whose files name no proxy may well need none.
    if (refused || (isGuessed && lacksProxy(node))) return { before: node.setup, diagnosis: refused };
    const [diagnosis] = diagnose({ ...node, pull: predictedPull(node) });
    return {
      before: node.setup,
      diagnosis: (isGuessed || mayUseMirror) && !diagnosis?.file ? undefined : offered(diagnosis, node),
    };
  });
}

function findingsIn(readings: CheckedCause[]): Finding[] {
  const found = readings.flatMap(({ before, diagnosis }) => (diagnosis ? { ...diagnosis, before } : []));
  const faults = groupsOf(found, ({ code, file, line }) => [code, file, line]);
  const basis = faults.length === 1 && readings.every((one) => one.diagnosis && one.isBorneOut) ? "seen" : "likely";
  return faults
    .sort((one, other) => other.length - one.length)
    .map(([{ code, file, line, explanation, triedHosts, remedy, before }]) => ({
      code,
      file,
      line,
      explanation,
      triedHosts,
      remedy,
      before,
      basis,
    }));
}

/** A config that the customer's version refuses is always reported. It is the only finding if the error is about a config. */
export function checkedFindings(known: Case): Finding[] {
  const refused = runtimeOf(known.setup).diagnosis.refusedByVersion?.(known.setup);
  if (!refused) return [...inLikeliestNetworks(known), ...ifBlocked(known)];
  const isOtherError = known.logged && known.logged.kind !== "config-invalid";
  return [...(isOtherError ? inLikeliestNetworks(known) : []), { ...refused, basis: "seen" }];
}

/** The findings of the likeliest group of networks that has any. */
function inLikeliestNetworks(known: Case): Finding[] {
  const { logged, networks } = known;
  if (logged?.notAPull === "cluster") return [];
  // Where the lab cannot build what the probe saw, the networks are guesses that the probe may contradict.
  if (known.probed.obstacle && !logged) return [];
  const readingsIn = (possible: PossibleNetwork): CheckedCause[] =>
    logged ? readingsOfError(possible, logged, known) : readingsOfFiles(possible, known);
  const groups = networks.map((group) => findingsIn(group.flatMap(readingsIn)));
  return groups.find(([first]) => first?.basis === "seen") ?? groups.find((group) => group.length > 0) ?? [];
}

/**
 * A filter that goes by the host's name lets the connection open, and then resets or ignores it. So such an error of a
 * direct pull is read as a closed firewall too, for the causes that tell more than that the node has no proxy.
 */
function ifBlocked(known: Case): Finding[] {
  const { logged, evidence, setup, customer } = known;
  const gotNoAnswer = logged?.kind === "tls-timeout" || (logged?.kind === "connection-cut" && logged.url);
  if (!gotNoAnswer || logged.notAPull || customer.probe || evidence.failed.side !== "outside") return [];
  if (nodesIn(setup.network, known).some((node) => proxyUsedFor(evidence.failed, node))) return [];
  const refused: LoggedFailure = { ...logged, kind: "connection-refused", stage: "connect", route: "direct" };
  const networks = possibleNetworks({ ...evidence, kind: refused.kind, logged: refused });
  return inLikeliestNetworks({ ...known, logged: refused, networks })
    .filter(({ code }) => code !== "no-proxy-set")
    .map((finding) => ({ ...finding, basis: "likely" }));
}
