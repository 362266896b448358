import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../harness/support/errors.js";
import { anyVersion, type About, type CellResult, type Results } from "../../harness/evidence/results.js";

/** A built-in scenario, as its file defines it today. */
export interface Defined {
  file: string;
  scenario: string;
  containerd?: string;
  about?: About;
}

const problemsShown = 10;
const runtimeFolders = /^(docker|podman|kubernetes)\//;

function belongs({ file, about }: Defined, cells: CellResult[]): boolean {
  if (about || file.startsWith("field/")) return true;
  return runtimeFolders.test(file) && cells.some(({ steps }) => steps.some(({ failure }) => failure));
}

function problemWith({ containerd, about }: Defined, cells: CellResult[], versions: readonly string[]): string | null {
  if (!about) return "has no `about` in its options";
  const labels = containerd === anyVersion ? [anyVersion] : versions;
  const missing = labels.filter((label) => !cells.some((cell) => cell.label === label));
  if (missing.length > 0) return cells.length > 0 ? `was not run on ${missing.join(", ")}` : "was not run";
  const bad = cells.find(({ verdict }) => verdict === "fail" || verdict === "rig-error");
  if (bad) return `has the verdict ${bad.verdict} on ${bad.label}`;
  const passed = cells.filter(({ verdict }) => verdict === "pass");
  if (passed.length < (containerd === undefined ? labels.length : 1)) return "was skipped";
  if (passed.some(({ steps }) => steps.some(({ failure }) => failure === "unknown")))
    return "has a failure of the kind `unknown`";
  const asSaved: unknown = JSON.parse(JSON.stringify(about));
  return passed.every((cell) => isDeepStrictEqual(cell.about, asSaved)) ? null : "has another `about` since that run";
}

/**
 * The cells of the scenarios with an `about`, which all under field/ must have, and all that show a failure of another
 * runtime or of Kubernetes. Refuses a run that is partial or failed.
 */
export function cataloguedCells(
  results: Results,
  defined: readonly Defined[],
  versions: readonly string[],
): CellResult[] {
  const builtIn = results.cells.filter(({ label }) => label === anyVersion || versions.includes(label));
  const wanted = defined
    .map((one) => ({ one, cells: builtIn.filter((cell) => cell.file === one.file && cell.scenario === one.scenario) }))
    .filter(({ one, cells }) => belongs(one, cells));
  const problems = wanted.flatMap(({ one, cells }) => {
    const problem = problemWith(one, cells, versions);
    return problem ? `${one.file}: "${one.scenario}" ${problem}` : [];
  });
  problems.push(...(results.errors ?? []), ...(results.merge?.conflicts ?? []));
  if (problems.length === 0) return wanted.flatMap(({ cells }) => cells);

  const more = problems.length > problemsShown ? [`and ${problems.length - problemsShown} more`] : [];
  throw new UsageError(
    [
      "The catalogue needs a run in which all its scenarios pass, on every built-in version:",
      ...[...problems.slice(0, problemsShown), ...more].map((line) => `  ${line}`),
      "Mend what is named, run `npx pullrig run scenarios`, and give the folder of its results.",
    ].join("\n"),
  );
}
