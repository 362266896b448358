// The causes that an error states by itself, whatever the node's files say.
import { firstOfEach } from "../../evidence/groups-of.js";
import { causesBySigns } from "../causes/table/signs.js";
import type { Faults } from "../facts/table.js";
import type { Finding } from "../findings.js";
import type { LoggedFailure } from "../read/log/index.js";

/** Its basis is `seen` if the error can mean nothing else. */
export function statedBy(failure: LoggedFailure): Finding | undefined {
  const [found] = causesBySigns(failure, { host: failure.host ?? "the server" }, ["certain", "implied"]);
  if (!found) return undefined;
  const { code, strength, explanation } = found;
  return { code, basis: strength === "certain" ? "seen" : "likely", explanation, file: null, line: null };
}

/** The causes that these errors state beyond doubt, each once. */
function certainCauses(errors: readonly LoggedFailure[], mayNeedProxy: boolean): Finding[] {
  // A node behind a proxy needs no resolver, so its own look-up of the registry may be the fault itself.
  const telling = errors.filter(({ kind }) => !(mayNeedProxy && kind === "dns-failure"));
  const certain = telling.flatMap((error) => statedBy(error) ?? []).filter(({ basis }) => basis === "seen");
  return firstOfEach(certain, ({ code }) => code);
}

/** The cause that leaves nothing to guess about this error. `errors` are those that stand beside it. */
export function settling(
  error: LoggedFailure,
  errors: readonly LoggedFailure[],
  mayNeedProxy: boolean,
): Finding | undefined {
  if (error.kind !== "registry-unauthorized") return certainCauses([error], mayNeedProxy)[0];
  // A registry's refusal only follows from the failure of the provider for that registry.
  const isForIt = ({ message }: LoggedFailure): boolean =>
    error.message.includes(/for image ([^\s/]+)\//.exec(message)?.[1] ?? "");
  return certainCauses(errors.filter(isForIt), mayNeedProxy).find(({ code }) => code === "credential-provider-failed");
}

/** The causes that the errors or the facts of the machine leave no doubt of. A fact tells more than an error does. */
export function certainFindings(
  errors: readonly LoggedFailure[],
  { explaining, standing }: Faults,
  mayNeedProxy: boolean,
): Finding[] {
  const ofFacts = explaining?.basis === "seen" ? [explaining, ...standing] : standing;
  const stated = certainCauses(errors, mayNeedProxy).map((cause) =>
    cause.code === explaining?.code ? { ...explaining, basis: cause.basis } : cause,
  );
  return firstOfEach([...ofFacts, ...stated], ({ code }) => code);
}
