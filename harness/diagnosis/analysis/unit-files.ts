import { posix } from "node:path";
import type { Syntax } from "../../formats/intent/assignments.js";
import * as intent from "../../formats/intent/statements.js";
import type { Position } from "../../formats/node-file.js";
import { unitFiles } from "../../formats/systemd/load-order.js";
import type { FileRole, NodeFile } from "../customer.js";
import type { Setup, SetupFile } from "../setup.js";

export type Statement = intent.StatementIn<SetupFile>;
export type WrittenVariable = intent.VariableIn<SetupFile>;
type NodeSetup = Pick<Setup, "runtime" | "files">;

const syntaxOfRole: Partial<Record<FileRole, Syntax>> = {
  unit: "unit",
  "drop-in": "unit",
  "other-unit": "unit",
  "manager-config": "unit",
  "environment-file": "environment-file",
  "login-environment": "shell",
  profile: "shell",
  "daemon-script": "shell",
};

function syntaxOf({ role, holds, mayAffectPull, content }: NodeFile): Syntax | undefined {
  if (role !== "stray" || holds !== "variables" || !mayAffectPull) return syntaxOfRole[role];
  return content.includes("Environment") ? "unit" : "environment-file";
}

export function statementsOf({ runtime, files }: NodeSetup): Statement[] {
  return files.flatMap((file) => {
    const syntax = syntaxOf(file);
    return syntax ? intent.readStatements(file, syntax, runtime.unit) : [];
  });
}

export const isUnitFile = ({ role }: NodeFile): boolean => role === "unit" || role === "drop-in";

/** Whether a file was written for the runtime's daemon, or for all services. */
export const isDaemons = (file: NodeFile): boolean =>
  isUnitFile(file) || ["environment-file", "daemon-script", "manager-config"].includes(file.role);

/** The file of the same name, in a folder that ranks higher, which systemd reads in this one's place. */
export function shadowOf(file: NodeFile, { runtime, files }: NodeSetup): NodeFile | undefined {
  const read = unitFiles(runtime.unit, files);
  if (!isUnitFile(file) || read.includes(file)) return undefined;
  return read.find(({ path }) => posix.basename(path) === posix.basename(file.path));
}

export function standsAt(statement: Statement, { file, line }: Position): boolean {
  return statement.file.path === file && statement.line <= line && line <= statement.lastLine;
}

/** The assignment behind a variable that systemd sets. */
export function sourceOf(
  written: readonly WrittenVariable[],
  variable: Position & { name: string },
): WrittenVariable | undefined {
  return written.findLast(({ name, statement }) => name === variable.name && standsAt(statement, variable));
}

/** The environment file that a line of the daemon's unit means to name. */
export function namedEnvironmentFile(
  statement: Statement,
  { runtime }: NodeSetup,
): ReturnType<typeof intent.environmentFileOf> {
  return isUnitFile(statement.file) ? intent.environmentFileOf(statement, runtime.unit) : undefined;
}
