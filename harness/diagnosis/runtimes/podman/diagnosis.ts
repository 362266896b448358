import type { NodeFile, OutsideSetting } from "../../customer.js";
import type { RuntimeDiagnosis } from "../../analysis/analysis.js";
import { nearestSetting } from "../../match/index.js";
import type { Matching, Spelling } from "../../match/spelling.js";
import { isBackup } from "../../match/written.js";
import { configRefused, refusedByVersion } from "./causes/config-refused.js";
import { policyRejects } from "./causes/policy.js";
import { proxyElsewhere, quadletVariables } from "./causes/proxy-elsewhere.js";
import { registriesCauses } from "./causes/registries.js";
import { listedVariables, variableInEffect } from "./engine-variables.js";
import { containersPatterns } from "./files-read.js";
import { remedies } from "./remedies.js";
import { sharedMatching, sharedSpellings } from "./spellings.js";

export function proxySettings(files: readonly NodeFile[]): OutsideSetting[] {
  const strays = files.filter(({ holds, path }) => holds === "toml" && !isBackup(path));
  return [...listedVariables(files, strays), ...quadletVariables(files)].flatMap(
    ({ variable: name, value, file, line }) =>
      name && name !== "ALL_PROXY" ? { name, value, file: file.path, line } : [],
  );
}

export const spellings: Spelling[] = [
  ...sharedSpellings,
  {
    wants: ["proxy"],
    files: ({ setup }) => containersPatterns(setup),
    role: "containers-conf",
    path: ["engine", "env"],
    value: "HTTPS_PROXY=*",
    codes: { table: "containers-conf-table" },
  },
];

/** An `env` list with no slip to correct is explained by `proxyElsewhere`, which knows why podman passed over it. */
const whyIgnored: Matching["whyIgnored"] = (match, analysis) =>
  match.file.role === "containers-conf" && !match.slips.some(({ isCorrectable }) => isCorrectable)
    ? proxyElsewhere(analysis)
    : sharedMatching.whyIgnored?.(match, analysis);

export const podmanDiagnosis: RuntimeDiagnosis = {
  fetcher: ({ client }) => (client === "unit" ? "daemon" : "client"),
  fallsBackOnHttpProxy: "<3.1",
  variableInEffect,
  proxySettings,
  causes: {
    startUp: [configRefused],
    routing: [
      ...registriesCauses,
      nearestSetting({ ...sharedMatching, spellings, whyIgnored }),
      policyRejects,
      proxyElsewhere,
    ],
  },
  refusedByVersion,
  remedies,
};
