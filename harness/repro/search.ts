import type { Step } from "../evidence/results.js";
import { hostOf, parseReference } from "../formats/image-reference.js";
import type { Customer } from "./customer.js";
import { diagnose } from "./diagnose/index.js";
import type { Cause, Diagnosis, Finding, Observation, Remedy } from "./findings.js";
import { proxyVariables } from "../formats/proxy-variables.js";
import type { Setup } from "./setup.js";

const mostFaults = 8;

type Observe = (setup: Setup) => Promise<Observation>;

interface Position {
  setup: Setup;
  observed: Observation;
}

interface Move extends Position {
  diagnosis: Diagnosis & { remedy: Remedy };
  /** Its remedy changed what the node did. */
  showed: boolean;
}

/** The step that decided the outcome. */
export function lastStep({ restart, pull }: Observation): Step {
  return pull ?? restart;
}

/** The pull worked, and never tried the registry by the wrong way. */
function works({ setup, observed: { pull } }: Position): boolean {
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
    .map(({ seenBy, host, answer }) => `${seenBy} ${host} ${answer}`);
  const complaints = observed.restart.journal.match(/(?<=systemd\[1\]: ).*ignoring.*/gi) ?? [];
  const variables = Object.entries(proxyVariables(observed.environment ?? {})).sort();
  return JSON.stringify([failure, route, [...new Set(requests)].sort(), [...new Set(complaints)].sort(), variables]);
}

const identityOf = ({ code, file, line, explanation }: Cause): string =>
  JSON.stringify([code, file, line, explanation]);

/** The first remedy that shows on a fresh node. Failing that, the likeliest one, which another fault may be hiding. */
async function nextMove(from: Position, diagnoses: readonly Diagnosis[], observe: Observe): Promise<Move | undefined> {
  let likeliest: Move | undefined;
  for (const diagnosis of diagnoses) {
    const { remedy } = diagnosis;
    if (!remedy) continue;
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
  start: Position,
  outsideSettings: Customer["outsideSettings"],
  observe: Observe,
): Promise<Pick<Finding, "causes" | "fix">> {
  const moves: Move[] = [];
  let unmended: Diagnosis[] = [];
  let position = start;
  while (!lastStep(position.observed).ok && moves.length < mostFaults) {
    const tried = new Set(moves.map(({ diagnosis }) => identityOf(diagnosis)));
    const diagnoses = diagnose({ ...position.observed, setup: position.setup, outsideSettings }).filter(
      (one) => !tried.has(identityOf(one)),
    );
    unmended = diagnoses.filter(({ remedy }) => !remedy);
    const move = await nextMove(position, diagnoses, observe);
    if (!move) break;
    moves.push((position = move));
  }

  const proved = works(position);
  // A guess stands only if something came of it later.
  const kept = moves.slice(0, moves.findLastIndex(({ showed }) => showed) + 1);
  const diagnoses = [...kept.map(({ diagnosis }) => diagnosis), ...(proved ? [] : unmended)];
  // A copy that we made has the line numbers of the customer's own file.
  const ownPath = (path: string | null): string | null =>
    start.setup.files.find((file) => file.path === path)?.standsFor ?? path;
  const causes = diagnoses.map(({ code, file, line, explanation }) => ({
    code,
    file: ownPath(file),
    line,
    explanation,
  }));
  const last = kept.at(-1);
  if (!last) return { causes };
  const instructions = [...new Set(kept.flatMap(({ diagnosis }) => diagnosis.remedy.instructions))];
  return { causes, fix: { setup: last.setup, instructions, proved, observed: last.observed } };
}
