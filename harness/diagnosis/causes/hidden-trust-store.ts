import type { CauseCheck } from "../analysis/analysis.js";
import { blame, describePlace, touching } from "../analysis/blame.js";
import { sourceOf } from "../analysis/unit-files.js";
import { change } from "../edit/variables.js";
import { hideSystemStore, systemFolder, trustVariables } from "../trust-variables.js";

/** The fix adds the system's folder, so that the CAs which the variables name stay trusted. */
export const hiddenTrustStore: CauseCheck = ({ setup, failure, fetcher, bySystemd, written }) => {
  const variables = trustVariables(bySystemd);
  const runsInUnit = fetcher === "daemon" || setup.client === "unit";
  if (failure !== "untrusted-certificate" || !runsInUnit || !hideSystemStore(variables)) return undefined;
  const [file, folders] = variables.map((variable) => sourceOf(written, variable));
  if (!file || !folders) return undefined;
  const where = file.statement === folders.statement ? "" : ` (${describePlace(file.statement)})`;
  const explanation = `SSL_CERT_DIR and SSL_CERT_FILE${where} together replace the node's trust store, so ${setup.runtime.name} trusts none of the CAs that are installed there.`;
  const mended = change(setup, folders, { value: `${folders.value}:${systemFolder}` });
  return {
    ...touching(blame("trust-store-hidden", folders.statement, explanation, mended), folders.name),
    unlessLogged: "No CA that the two variables name is assumed to sign the certificate that the node is shown.",
  };
};
