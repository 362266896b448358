// Names a fault of the machine in a network that has one, and what a registry demands of the machine.
import type { CauseCheck } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";
import type { CauseCode } from "../causes/table/index.js";
import { tablesWords } from "../causes/table/signs.js";
import type { Diagnosis } from "../findings.js";
import type { MachineFaults } from "../setup.js";
import { machineCauses } from "./machine-causes.js";

const withFix = (code: CauseCode, fault: string): Diagnosis =>
  blame(code, undefined, `${fault} ${tablesWords(code).fix}`);

const ofRegistry: CauseCheck = ({ setup, failure }) => {
  for (const [name, { lacksPlatform, tls }] of Object.entries(setup.network.registries ?? {})) {
    if (lacksPlatform && failure === "wrong-platform")
      return withFix("wrong-platform", `${name} has the image, but no manifest for this node's platform.`);
    if (tls === "not-yet-valid" && failure === "not-yet-valid-certificate")
      return withFix("clock-behind", `The certificate of ${name} is not yet valid by the node's clock.`);
  }
  return undefined;
};

export const machineFault: CauseCheck = (analysis) => {
  const { setup, failure, proxy } = analysis;
  const { machine = {}, proxy: known } = setup.network;
  // With the proxy that is meant, the pull would not have taken the way that failed.
  const missesProxy = !proxy && known.basis !== "placeholder" && setup.network.egress !== "open";
  for (const fault of Object.keys(machineCauses) as (keyof MachineFaults)[]) {
    const { code, failures } = machineCauses[fault];
    if (!machine[fault] || !failure || !failures.includes(failure)) continue;
    if (missesProxy && fault !== "fullDisk") continue;
    const network = { ...setup.network, machine: { ...machine, [fault]: undefined } };
    return blame(code, undefined, tablesWords(code).summary, { ...setup, network });
  }
  return ofRegistry(analysis);
};
