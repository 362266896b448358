import { isSpeltRight } from "../../formats/proxy-variables.js";
import { variablesOf } from "../cluster/processes.js";
import type { PullAnalysis } from "../analysis/analysis.js";
import { addDropIn } from "../edit/variables.js";
import type { Cause, Remedy } from "../findings.js";
import type { Setup } from "../setup.js";
import { Scope } from "./scope.js";
import { unitDoubts } from "./units.js";

/**
 * A remedy that has systemd read a whole file or section also puts the other settings there into effect. If it would, a new
 * drop-in with only the proxy variables takes its place.
 */
export function narrowed(remedy: Remedy, cause: Cause, { setup: before, written, lost }: PullAnalysis): Remedy {
  const { unit } = before.runtime;
  const harms = (after: Setup): boolean =>
    unitDoubts(unit, before, after, new Scope([cause], remedy.touches)).length > 0;
  const blamed = written.filter(({ variable, statement }) => variable && statement.file.path === cause.file);
  const source = (lost.find((one) => blamed.includes(one)) ?? lost[0] ?? blamed[0])?.statement;
  if (!source || source.oversized || !harms(remedy.setup)) return remedy;

  const present = variablesOf(unit, before);
  const assignments = written.filter(
    (one) => one.statement.file === source.file && isSpeltRight(one) && (!present.has(one.name) || lost.includes(one)),
  );
  if (assignments.length === 0) return remedy;
  const setup = addDropIn(before, assignments);
  const arrived = variablesOf(unit, setup);
  if (assignments.some(({ name, value }) => arrived.get(name)?.value !== value) || harms(setup)) return remedy;
  const caveat = `The proxy variables of ${source.file.path} are copied to a new drop-in file, because fixing the original would change other settings too.`;
  return { setup, caveats: [caveat] };
}
