import { posix } from "node:path";
import { environmentFileOf, readStatements } from "../../../formats/intent/statements.js";
import { environmentFilePattern } from "../../../formats/systemd/unit-environment.js";
import { readDirectives } from "../../../formats/systemd/unit-file.js";
import { runtimeOf, serviceEnvironment } from "../../runtimes/index.js";
import type { Customer, NodeFile } from "../../customer.js";
import { isUnitFile } from "../../analysis/unit-files.js";
import type { Reference } from "../../places.js";
import { trustVariables } from "../../trust-variables.js";

/** What systemd takes each EnvironmentFile= to name, or else what a line that it ignores was meant to. */
function environmentFiles(file: NodeFile, unit: string): Reference[] {
  const directives = readDirectives(file.content).filter(({ key }) => key === "EnvironmentFile");
  const asRead = new Map(directives.map(({ line, value }) => [line, environmentFilePattern(value, unit)?.pattern]));
  return readStatements(file, "unit", unit).flatMap((statement) => {
    const pattern = asRead.get(statement.line) ?? environmentFileOf(statement, unit)?.path;
    return pattern ? [{ pattern, role: "environment-file", neededBy: file.path }] : [];
  });
}

/** The files that the `fresh` ones name. */
export function referencesOf(
  fresh: readonly NodeFile[],
  node: Pick<Customer, "runtime" | "files" | "cluster">,
): Reference[] {
  const ofUnits = fresh.filter(isUnitFile).flatMap((file) => environmentFiles(file, node.runtime.unit));
  // SSL_CERT_FILE and SSL_CERT_DIR may be set in any file, so they are read anew each time.
  const cas = (fresh.length > 0 ? trustVariables(serviceEnvironment(node)) : [])
    .flatMap(({ places }) => places.flatMap(({ pattern }) => pattern ?? []))
    .map((pattern): Reference => ({ pattern, role: "certificate" }));
  return [...ofUnits, ...cas, ...runtimeOf(node).references(fresh, node.files, node.cluster)]
    .filter(({ pattern }) => pattern.startsWith("/") && pattern.length < 1024)
    .map((reference) => ({ ...reference, pattern: posix.normalize(reference.pattern) }));
}
