import type { CauseCheck, RuntimeDiagnosis } from "../../analysis/analysis.js";
import { ctrEnvironment } from "../containerd/causes/ctr-environment.js";
import { containerdDiagnosis } from "../containerd/diagnosis.js";
import { unreadConfig, whyPackagedIsUnread } from "../own-containerd/unread-config.js";
import { ContainerdView } from "../own-containerd/view.js";
import { registriesInvalid } from "./causes/registries-file.js";
import { endpointAddress, misindented, nearestInRegistries } from "./causes/registries-settings.js";
import { otherRolesFile, prefixOnly, setVariables } from "./causes/variables.js";
import { containerdFolder, fixedTemplate, variablePrefix } from "./layout.js";
import { remedies } from "./remedies.js";

function inFixedTemplate(cause: CauseCheck): CauseCheck {
  return (analysis) => {
    const source = fixedTemplate(analysis.setup);
    return source && new ContainerdView(analysis, source).check(cause);
  };
}

const configNotRead: CauseCheck = (analysis) => {
  const { name } = analysis.setup.runtime;
  if (analysis.setup.client !== "cri") return undefined;
  // Older releases write the mirrors of registries.yaml there themselves, and no config_path.
  const isEdited = (path: string): boolean =>
    path === `${containerdFolder(name)}/config.toml` &&
    analysis.setup.files.some(
      (file) => file.role === "registries-yaml" || (file.path === path && file.content.includes("config_path")),
    );
  return unreadConfig(analysis, (path) =>
    isEdited(path)
      ? `${name} writes this file anew at each start, so an edit to it is lost. Mirrors belong in registries.yaml.`
      : whyPackagedIsUnread(name, path),
  );
};

export const diagnosis: RuntimeDiagnosis = {
  fetcher: containerdDiagnosis.fetcher,
  fallsBackOnHttpProxy: containerdDiagnosis.fallsBackOnHttpProxy,
  variablePrefix: ({ client }) => (client === "unit" ? undefined : variablePrefix),
  setVariables,
  causes: {
    startUp: [
      registriesInvalid,
      ...containerdDiagnosis.causes.startUp.map(inFixedTemplate),
      otherRolesFile,
      prefixOnly,
    ],
    routing: [misindented, endpointAddress, nearestInRegistries, configNotRead, ctrEnvironment],
  },
  remedies,
};
