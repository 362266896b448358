import { memberOf, readJson } from "../../../../formats/json.js";
import type { PullAnalysis } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { replaceFile } from "../../../edit/files.js";
import { addMember, lineOf } from "../../../edit/json.js";
import type { Diagnosis } from "../../../findings.js";
import type { Setup, SetupFile } from "../../../setup.js";
import { policyFileRead } from "../files-read.js";
import { accepting, registryScopes, rejects, scopeFor } from "../signature-policy.js";

/** Undefined if the repository has a rule of its own, which someone meant. */
function accept(file: SetupFile, repository: string): SetupFile | undefined {
  const { root } = readJson(file);
  const [transports, scopes] = [memberOf(root, "transports")?.value, registryScopes(root)];
  if (scopes) return memberOf(scopes, repository) ? undefined : addMember(file, scopes, repository, [accepting]);
  const docker = { [repository]: [accepting] };
  return transports ? addMember(file, transports, "docker", docker) : addMember(file, root, "transports", { docker });
}

export function policyRejects(
  { setup, image, failure }: PullAnalysis,
  policyOf: (setup: Setup) => SetupFile | undefined = policyFileRead,
): Diagnosis | undefined {
  const file = failure === "policy-rejected" && policyOf(setup);
  const scope = file && scopeFor(image, readJson(file).root);
  if (!file || !scope || !rejects(scope)) return undefined;
  const repository = `${image.registry}/${image.repository}`;
  const edited = accept(file, repository);
  return blame(
    "policy-rejects",
    { file, line: lineOf(file, scope) },
    `This rule rejects the image, and no narrower one under transports.docker accepts ${repository}.`,
    edited && replaceFile(setup, file, edited),
    `Ask whoever set this policy before you widen it: the new rule accepts ${repository} with no signature. On OpenShift the file is generated from allowedRegistries and blockedRegistries.`,
  );
}
