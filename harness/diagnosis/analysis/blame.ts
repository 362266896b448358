import type { CauseCode } from "../causes/table/index.js";
import { intendedEntries } from "../../formats/no-proxy.js";
import type { Diagnosis, Remedy } from "../findings.js";
import { noProxyFor } from "../harm/exceptions.js";
import { clientShellVariables } from "../login-shell.js";
import type { Setup, SetupFile } from "../setup.js";
import { originalPlace } from "../edit/files.js";
import { addDropIn, change } from "../edit/variables.js";
import type { InEffect, PullAnalysis } from "./analysis.js";

export interface FileLine {
  file: SetupFile;
  line?: number;
}

export function blame(
  code: CauseCode,
  place: FileLine | undefined,
  explanation: string,
  setup?: Setup,
  ...caveats: string[]
): Diagnosis {
  const where = place ? originalPlace(place.file, place.line) : { file: null, line: null };
  return { code, ...where, explanation, ...(setup && { remedy: { setup, caveats } }) };
}

/** Says which settings a remedy means to change, besides those on the blamed line. */
export function touching(diagnosis: Diagnosis, ...touches: string[]): Diagnosis {
  return { ...diagnosis, remedy: diagnosis.remedy && { ...diagnosis.remedy, touches } };
}

/** A place in words, for an explanation that names a second one. */
export function describePlace(place: FileLine): string {
  const { file, line } = originalPlace(place.file, place.line);
  return line === null ? file : `${file}:${line}`;
}

/** Sets a variable in the client's own environment. Its first proxy comes with NO_PROXY. */
export function setForClient(setup: Setup, name: string, value: string): Remedy {
  const shell = clientShellVariables(setup);
  const variables = { [name]: value };
  const caveats: string[] = [];
  if (/^https?_proxy$/i.test(name) && !shell[name.toUpperCase()] && !shell[name.toLowerCase()]) {
    const listName = !shell.NO_PROXY && shell.no_proxy ? "no_proxy" : "NO_PROXY";
    const noProxy = noProxyFor(setup, intendedEntries(shell[listName] ?? ""));
    if (noProxy.value !== shell[listName]) variables[listName] = noProxy.value;
    caveats.push(...noProxy.caveats);
  }
  return { setup: { ...setup, clientEnv: { ...setup.clientEnv, ...variables } }, caveats };
}

/** A variable's value, to be edited. A long list is edited as its line was read: folded. */
export function editableValue({ value, source }: InEffect): string {
  return source?.statement.oversized ? source.value : value;
}

/** Blames a variable's value, and gives it another wherever it comes from. */
export function blameValue(
  { setup, fetcher }: PullAnalysis,
  { name, source, configured }: InEffect,
  code: CauseCode,
  explanation: string,
  value: string,
): Diagnosis {
  if (configured) return blame(code, configured, explanation, configured.change(value));
  if (source) return blame(code, source.statement, explanation, change(setup, source, { value }));
  if (fetcher === "client") return { ...blame(code, undefined, explanation), remedy: setForClient(setup, name, value) };
  return blame(code, undefined, explanation, addDropIn(setup, [{ name, value, variable: "HTTPS_PROXY" }]));
}
