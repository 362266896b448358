import { Secrets } from "../../diagnosis/quoting/secrets.js";
import type { Reproduction } from "../outcome.js";

export function secretsOf(reproduction: Reproduction): Secrets {
  const { outcomes } = reproduction;
  const environments = outcomes.map(({ observed }) => observed.environment);
  const explanations = outcomes.flatMap((onVersion) => [onVersion, ...onVersion.alternatives]);
  const remedies = [...explanations.map(({ fix }) => fix), ...reproduction.findings.map(({ remedy }) => remedy)];
  const fixed = remedies.flatMap((remedy) => remedy?.setup ?? []);
  return new Secrets({ ...reproduction, environments }, fixed);
}
