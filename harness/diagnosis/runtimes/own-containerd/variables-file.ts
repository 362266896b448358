import type { Assignment } from "../../../formats/intent/assignments.js";
import type { PullAnalysis } from "../../analysis/analysis.js";
import { addFile, insertAfter, replaceFile } from "../../edit/files.js";
import { canonicalLines } from "../../edit/variables.js";
import { noProxyFor } from "../../harm/exceptions.js";
import type { Setup } from "../../setup.js";

/** Sets variables at the end of a file, which is made if the node lacks it. */
export function appendVariables(setup: Setup, path: string, assignments: readonly Assignment[]): Setup {
  const lines = canonicalLines(assignments, "environment-file");
  const file = setup.files.find((one) => one.path === path);
  return file
    ? replaceFile(setup, file, insertAfter(file, Infinity, lines))
    : addFile(setup, path, "environment-file", lines);
}

/** A proxy that newly takes effect comes with exceptions. */
export function withNoProxy({ setup, noProxy, wentDirect }: PullAnalysis, assignments: Assignment[]): Assignment[] {
  if (noProxy || assignments.some(({ variable }) => variable === "NO_PROXY")) return assignments;
  return [...assignments, { name: "NO_PROXY", variable: "NO_PROXY", value: noProxyFor(setup, [], wentDirect).value }];
}
