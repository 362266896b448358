import type { CauseCheck } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";

/** This runs after the checks for a misplaced certificate. It has no remedy, since only the registry's owner can issue one. */
export const clientCertificateMissing: CauseCheck = ({ setup, failure }) => {
  const [name] = Object.entries(setup.network.registries ?? {}).find(([, state]) => state.clientCertificate) ?? [];
  if (!name || failure !== "client-certificate-required") return undefined;
  const explanation = `${name} requires a client certificate, and ${setup.runtime.name} sends none that it accepts.`;
  return blame("client-certificate", undefined, explanation);
};
