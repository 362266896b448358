// A proxy that is written for another process of the same project.
import { serviceDirectives, sinceReset } from "../../../../formats/systemd/load-order.js";
import type { CauseCheck, RuntimeDiagnosis } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { addAfter, addDropIn } from "../../../edit/variables.js";
import { statementsOf, type WrittenVariable } from "../../../analysis/unit-files.js";
import { unitStem } from "../../../places.js";
import { appendVariables, withNoProxy } from "../../own-containerd/variables-file.js";
import { installedUnit, isAgent, variablePrefix } from "../layout.js";

/** k3s documents its installer's file, and RKE2 the one in /etc/default. The first has the node's token, so it is never made anew. */
export const setVariables: NonNullable<RuntimeDiagnosis["setVariables"]> = (setup, assignments) => {
  const { runtime, files } = setup;
  const [defaults = "", , own = ""] = installedUnit(runtime.unit).environmentFiles;
  const named = sinceReset(serviceDirectives(runtime.unit, files), "EnvironmentFile").map(({ value }) =>
    value.replace(/^-/, "").replace("%N", unitStem(runtime.unit)),
  );
  const hasOwn = runtime.name === "k3s" && files.some(({ path }) => path === own);
  const path = (hasOwn ? [own, defaults] : [defaults]).find((one) => named.includes(one));
  return path === undefined ? undefined : appendVariables(setup, path, assignments);
};

export const otherRolesFile: CauseCheck = (analysis) => {
  const { setup, lost, written, bySystemd } = analysis;
  const { name, unit } = setup.runtime;
  const ofOtherRole = ({ statement: { file } }: WrittenVariable): boolean =>
    new RegExp(`/${name}(-server|-agent)?(\\.service)?(\\.env)?$`).test(file.path) &&
    file.path.includes("-agent") !== isAgent(unit) &&
    !bySystemd.loaded.includes(file.path);
  const { statement } = lost.find(ofOtherRole) ?? {};
  if (!statement) return undefined;
  const assignments = withNoProxy(
    analysis,
    written.filter((one) => one.variable && one.statement.file === statement.file),
  );
  const explanation = `This file is for ${isAgent(unit) ? "a server" : "an agent"}. The node runs ${unit}, which does not load it.`;
  const mended = setVariables(setup, assignments) ?? addDropIn(setup, assignments);
  return blame("other-roles-file", statement, explanation, mended);
};

export const prefixOnly: CauseCheck = ({ setup, needed, written, evidence: { environment = {} } }) => {
  if (setup.client !== "unit" || !needed) return undefined;
  const lacks = ({ variable = needed }: WrittenVariable): boolean =>
    !environment[variable] && !environment[variable.toLowerCase()];
  const prefixed = written.filter(
    (one) => one.variable && one.name.startsWith(variablePrefix) && environment[one.name] === one.value && lacks(one),
  );
  const culprit = prefixed.findLast(({ variable }) => variable === needed);
  if (!culprit) return undefined;
  // From the bottom up, so that each line is still where it was read.
  const mended = prefixed.reduceRight((so, one) => {
    const { file, line } = one.statement;
    const statement = statementsOf(so).find((other) => other.file.path === file.path && other.line === line)!;
    return addAfter(so, statement, { ...one, name: one.name.slice(variablePrefix.length) });
  }, setup);
  const explanation = `${culprit.name} reaches only containerd. ${setup.runtime.name} fetches its runtime image by itself, before it has a containerd, and has no ${needed} of its own.`;
  return blame("containerd-prefix-only", culprit.statement, explanation, mended);
};
