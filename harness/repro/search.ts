import type { Step } from "../evidence/results.js";
import { hostOf, parseReference } from "../formats/image-reference.js";
import type { Customer } from "../diagnosis/customer.js";
import { diagnose } from "../diagnosis/analysis/index.js";
import type { Cause, Diagnosis, Observation, Remedy } from "../diagnosis/findings.js";
import type { Explanation } from "./outcome.js";
import { proxyVariables } from "../formats/proxy-variables.js";
import { doubtsAbout } from "../diagnosis/harm/doubts.js";
import type { Setup } from "../diagnosis/setup.js";

const mostFaults = 8;

export type Observe = (setup: Setup) => Promise<Observation>;

export interface ObservedSetup {
  setup: Setup;
  observed: Observation;
}

interface Move extends ObservedSetup {
  diagnosis: Diagnosis & { remedy: Remedy };
  /** Its remedy changed what the node did. */
  showed: boolean;
}

/** The step that decided the outcome. */
export function lastStep({ restart, pull }: Observation): Step {
  return pull ?? restart;
}

/** The pull worked, and never tried the registry by the wrong way. */
export function works({ setup, observed: { pull } }: ObservedSetup): boolean {
  const { host } = parseReference(setup.image);
  const wrongWay = setup.network.internal.map(hostOf).includes(host) ? "proxy" : "firewall";
  const strayed = pull?.traffic.some((event) => event.seenBy === wrongWay && event.host === host && event.blocked);
  return Boolean(pull?.ok) && pull?.route !== "none" && !strayed;
}

/** What a node did, leaving out the times and addresses that differ from cell to cell. */
function behaviourOf(observed: Observation): string {
  const { failure, route, traffic } = lastStep(observed);
  const requests = traffic
    .filter(({ seenBy }) => seenBy !== "dns")
    .map(({ seenBy, host, answer, request }) => `${seenBy} ${host} ${answer} ${answer === "404" ? request : ""}`);
  const complaints = observed.restart.journal.match(/(?<=systemd\[1\]: ).*ignoring.*/gi) ?? [];
  const variables = Object.entries(proxyVariables(observed.environment ?? {})).sort();
  return JSON.stringify([failure, route, [...new Set(requests)].sort(), [...new Set(complaints)].sort(), variables]);
}

const identityOf = ({ code, file, line, explanation }: Cause): string =>
  JSON.stringify([code, file, line, explanation]);

const faultOf = ({ code, file, line }: Cause): string => JSON.stringify([code, file, line]);

/** Whether the fix has written the made-up proxy anywhere. */
function namesPlaceholder({ files, clientEnv, network: { proxy } }: Setup, before: Setup): boolean {
  const written = [
    ...files.filter((file) => !before.files.includes(file)).map(({ content }) => content),
    ...Object.values(clientEnv),
  ];
  return proxy.basis === "placeholder" && written.some((text) => text.includes(`${proxy.host}:${proxy.port}`));
}

/** The first remedy that shows on a fresh node. Failing that, the likeliest one, which another fault may be hiding. */
async function nextMove(
  from: ObservedSetup,
  diagnoses: readonly Diagnosis[],
  observe: Observe,
): Promise<Move | undefined> {
  let likeliest: Move | undefined;
  for (const diagnosis of diagnoses) {
    const { remedy } = diagnosis;
    if (!remedy || (diagnosis.isFallback && likeliest)) continue;
    const observed = await observe(remedy.setup);
    const showed = behaviourOf(observed) !== behaviourOf(from.observed);
    const move = { setup: remedy.setup, observed, diagnosis: { ...diagnosis, remedy }, showed };
    if (showed) return move;
    likeliest ??= move;
  }
  return likeliest;
}

/** Mends one cause after another, each on a fresh node, until the pull works. `start` must have failed. */
export async function searchForFix(
  start: ObservedSetup,
  outsideSettings: Customer["outsideSettings"],
  observe: Observe,
): Promise<Explanation> {
  const moves: Move[] = [];
  let unmended: Diagnosis[] = [];
  let position = start;
  // This holds the faults that were found while the node still failed as it did at first.
  const evident = new Set<string>();
  while (!lastStep(position.observed).ok && moves.length < mostFaults) {
    const tried = new Set(moves.map(({ diagnosis }) => identityOf(diagnosis)));
    const diagnoses = diagnose({ ...position.observed, setup: position.setup, outsideSettings }).filter(
      (one) => !tried.has(identityOf(one)),
    );
    if (lastStep(position.observed).failure === lastStep(start.observed).failure)
      for (const diagnosis of diagnoses) evident.add(faultOf(diagnosis));
    // Causes with no remedy cannot be tested and may contradict each other, so only the likeliest is kept.
    unmended = diagnoses.filter(({ remedy }) => !remedy).slice(0, 1);
    const move = await nextMove(position, diagnoses, observe);
    if (!move) break;
    moves.push((position = move));
  }

  // A remedy that changed nothing is kept only if a later one did, since it may have cleared the way.
  const kept = moves.slice(0, moves.findLastIndex(({ showed }) => showed) + 1);
  const diagnoses = [...kept.map(({ diagnosis }) => diagnosis), ...(works(position) ? [] : unmended)];
  const reasons = diagnoses.filter(({ isFallback }) => !isFallback);
  const causes = (reasons.length > 0 ? reasons : diagnoses).map((diagnosis, index) => {
    const { code, file, line, explanation, triedHosts } = diagnosis;
    const cameLater = index > 0 && !evident.has(faultOf(diagnosis));
    const after = cameLater ? " This appears only after the cause above is fixed." : "";
    return { code, file, line, explanation: explanation + after, triedHosts };
  });
  const last = kept.at(-1);
  if (!last) return { causes };
  if (namesPlaceholder(last.setup, start.setup))
    return { causes: causes.filter((_, at) => at === 0 || !reasons[at]?.unlessLogged), needsProxy: true };
  const caveats = [...new Set(kept.flatMap(({ diagnosis }) => diagnosis.remedy.caveats ?? []))];
  const { setup, observed } = last;
  const doubts = [
    ...doubtsAbout(
      start.setup,
      { setup, touches: kept.flatMap(({ diagnosis }) => diagnosis.remedy.touches ?? []) },
      diagnoses,
    ),
    ...diagnoses.slice(1).flatMap(({ unlessLogged }) => unlessLogged ?? []),
    ...(reasons.length < diagnoses.length
      ? ["The fix writes a variable again, and pullrig does not know why its own line had no effect."]
      : []),
  ];
  return { causes, fix: { setup, caveats, doubts, proved: false, observed } };
}
