import { UsageError } from "../../support/errors.js";
import type { Customer } from "../customer.js";
import { readMachineFacts } from "../facts/read.js";
import { addCharmDropIn } from "./forms/juju-bundle.js";
import { readInput } from "./input.js";
import { defaultLimits, type ReadLimits } from "./limits.js";
import { isKubernetesNode, readCluster } from "./node/cluster.js";
import { gatherFiles } from "./node/gather.js";
import { addImpliedFiles } from "./node/layout.js";
import { addPackagedUnit } from "./node/packaged-unit.js";
import { takeStrays } from "./node/summary.js";
import { runtimesFolder } from "../places.js";
import { Intake } from "./intake.js";
import { setsProxy } from "./text.js";
import { applyFacts, readFacts, readProbeIn } from "./node/facts.js";
import { nameRuntime, possibleRuntimes, type RuntimeEvidence } from "./node/name-runtime.js";
import { runtimeModels, runtimeOf } from "../runtimes/index.js";

export class NoNodeFiles extends UsageError {}

function isRelevant(customer: Customer): boolean {
  const { files, outsideSettings, runningEnvironment, cluster } = customer;
  if (outsideSettings.length > 0 || runningEnvironment || cluster || customer.runtime.layout) return true;
  const runtimesOwn = ["unit", "drop-in", "daemon-script", "certificate", ...runtimeOf(customer).configRoles];
  return files.some(({ path, role, content, mayAffectPull }) =>
    role === "stray"
      ? mayAffectPull && runtimesFolder.test(path)
      : runtimesOwn.includes(role) || (role === "environment-file" && content.length > 0) || setsProxy(content),
  );
}

/** Files of any runtime show that the input is a node's, even if the runtime that pulls was never configured. */
function hasRuntimeFiles({ roots }: Intake): boolean {
  const patterns = runtimeModels.flatMap(({ places }) => places.usual.map(({ pattern }) => pattern));
  return roots.some((root) => patterns.some((pattern) => root.glob(pattern).length > 0));
}

/** Reads folders, archives and files that together describe one node. */
export async function readCustomer(
  paths: string[],
  limits: Partial<ReadLimits> = {},
  evidence: RuntimeEvidence = {},
): Promise<Customer> {
  const intake = new Intake({ ...defaultLimits, ...limits }, evidence.logPath);
  const inputs = paths.join(", ");
  const { customer } = intake;
  // Until the runtime is named, a file that came without its path is placed as the likeliest runtime has it.
  customer.runtime = possibleRuntimes(evidence)[0]!.service;
  for (const path of new Set(paths)) await intake.attempt(path, () => readInput(path, intake));
  await intake.attempt(inputs, () => addCharmDropIn(intake));
  for (const root of intake.roots) await intake.attempt(root.tree.label, () => readProbeIn(root, intake));
  await intake.attempt(inputs, async () => void (customer.runtime = await nameRuntime(intake, evidence)));
  for (const root of intake.roots) await intake.attempt(root.tree.label, () => readFacts(root, intake));
  for (const root of intake.roots) await intake.attempt(root.tree.label, () => readMachineFacts(root, intake));
  await intake.attempt(inputs, () => readCluster(intake));
  await intake.attempt(inputs, () => addImpliedFiles(intake));
  await intake.attempt(inputs, () => gatherFiles(intake));
  for (const root of intake.roots) await intake.attempt(root.tree.label, () => applyFacts(root, intake));
  await intake.attempt(inputs, () => takeStrays(intake));
  intake.throwProblems();

  const isStock = !isRelevant(customer);
  if (isStock && evidence.logged && hasRuntimeFiles(intake)) {
    const { name } = customer.runtime;
    const note = `The input has no file that ${name} reads, so its defaults are assumed. Another runtime's settings do not apply to it.`;
    intake.note("assumptions", note);
  } else if (isStock) {
    throw new NoNodeFiles(
      [
        `Nothing in ${inputs} is of use to pullrig: it has no unit or config of a runtime's, and no proxy setting.`,
        ...customer.ignored.map((note) => `  ${note}`),
        "Ask the customer to run the script that `pullrig collect` prints.",
      ].join("\n"),
    );
  }
  addPackagedUnit(intake);
  customer.runtime = { ...customer.runtime, ...runtimeOf(customer).completeService?.(customer) };
  if (isKubernetesNode(intake, evidence.logged)) customer.cluster ??= {};
  return customer;
}
