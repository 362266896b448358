// What the authors of a unit's files meant to set. Curly quotes, `export` and a missing [Service] all count as written,
// so that a comparison with the running process shows them as lost.
import type { FileOnNode } from "../node-file.js";
import { unitFiles } from "../systemd/load-order.js";
import { unitEnvironment, type PlacedVariable } from "../systemd/unit-environment.js";
import { environmentFileOf, readStatements, writtenIn, type StatementIn } from "./statements.js";

/** The lines of one directive that follow its last empty one. */
function statementsInEffect(unit: string, files: readonly FileOnNode[], key: string): StatementIn[] {
  const statements = unitFiles(unit, files).flatMap((file) => readStatements(file, "unit", unit));
  const lines = statements.filter(({ text }) => new RegExp(`^\\s*${key}\\s*=`).test(text));
  return lines.slice(lines.findLastIndex(({ text }) => /^[^=]*=\s*$/.test(text)) + 1);
}

/** Paths, which may hold wildcards. */
export function intendedEnvironmentFiles(unit: string, files: readonly FileOnNode[]): string[] {
  return statementsInEffect(unit, files, "EnvironmentFile").flatMap(
    (line) => environmentFileOf(line, unit)?.path ?? [],
  );
}

/** In the order in which they take effect. */
export function intendedVariables(
  unit: string,
  files: readonly FileOnNode[],
  environmentFiles: readonly FileOnNode[],
): PlacedVariable[] {
  const statements = [
    ...statementsInEffect(unit, files, "Environment"),
    ...environmentFiles.flatMap((file) => readStatements(file, "environment-file", unit)),
  ];
  // A long list is folded when it is read, which would pass for a difference.
  const hasLongLine = statements.some(({ oversized }) => oversized);
  const unfolded = hasLongLine ? unitEnvironment(unit, [...files, ...environmentFiles]).variables : undefined;
  return writtenIn(statements).map(({ name, value, statement: { file, line, oversized } }) => {
    const whole = oversized ? unfolded?.get(name) : undefined;
    return { name, value: whole?.file === file.path ? whole.value : value, file: file.path, line };
  });
}
