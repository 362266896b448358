import { UsageError } from "../../errors.js";
import type { Customer } from "../customer.js";
import { addCharmDropIn } from "./forms/juju-bundle.js";
import { readInput } from "./input.js";
import { defaultLimits, type Limits } from "./limits.js";
import { gatherFiles } from "./node/gather.js";
import { noteUnused } from "./node/summary.js";
import { Intake } from "./intake.js";
import { setsProxy } from "./text.js";
import { assumedRuntime } from "../../runtimes/repro.js";

const runtimesOwn = ["unit", "drop-in", ...assumedRuntime.configRoles];

function isRelevant({ files, outsideSettings, runningEnvironment }: Customer): boolean {
  if (outsideSettings.length > 0 || runningEnvironment) return true;
  return files.some(({ role, content }) => runtimesOwn.includes(role) || setsProxy(content));
}

/** Reads folders, archives and files that together describe one node. */
export async function readCustomer(paths: string[], limits: Partial<Limits> = {}): Promise<Customer> {
  const intake = new Intake({ ...defaultLimits, ...limits });
  const inputs = paths.join(", ");
  for (const path of new Set(paths)) await intake.attempt(path, () => readInput(path, intake));
  await intake.attempt(inputs, () => addCharmDropIn(intake));
  await intake.attempt(inputs, () => gatherFiles(intake));
  await intake.attempt(inputs, () => noteUnused(intake));
  intake.throwProblems();

  const { customer } = intake;
  if (!isRelevant(customer)) {
    throw new UsageError(
      [
        `Nothing in ${inputs} is of use to pullrig: it has no unit or config of containerd's, and no proxy setting.`,
        ...customer.ignored.map((note) => `  ${note}`),
        "Ask the customer to run the script that `pullrig collect` prints.",
      ].join("\n"),
    );
  }
  return customer;
}
