import { unitEnvironment } from "../../../formats/systemd/unit-environment.js";
import { runtimeOf } from "../../runtimes/index.js";
import type { Intake } from "../intake.js";

/** Stands for the unit of a runtime that the lab has no package of, if the input lacks it. */
export function addPackagedUnit(intake: Intake): void {
  const { runtime, files } = intake.customer;
  const packaged = runtimeOf({ runtime }).packagedUnit?.(runtime.unit);
  if (!packaged || files.some(({ role }) => role === "unit")) return;
  intake.add(packaged);
  intake.note(
    "assumptions",
    `The input lacks ${packaged.path}. It is assumed to be the standard one from ${packaged.source}.`,
  );
  for (const path of unitEnvironment(runtime.unit, files).loaded) intake.fileAt(path)!.role = "environment-file";
}
