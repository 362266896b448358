import type { CauseCode } from "./table/index.js";
import { longestValue } from "../../formats/proxy-variables.js";
import { lineLimit } from "../../formats/systemd/unit-file.js";
import type { Diagnosis } from "../findings.js";
import { blame } from "../analysis/blame.js";
import { addDropIn } from "../edit/variables.js";
import { writtenIn } from "../../formats/intent/statements.js";
import { type Statement, isDaemons, standsAt } from "../analysis/unit-files.js";
import type { CauseCheck, PullAnalysis } from "../analysis/analysis.js";
import { hostOf } from "../../formats/image-reference.js";

const sizeOf = ({ bytes }: Statement): string => `${bytes.toLocaleString("en-US")} bytes`;

function restate(
  { setup }: PullAnalysis,
  code: CauseCode,
  explanation: string,
  long: Statement,
  lost: Statement[],
): Diagnosis {
  const internal = long.cut ? setup.network.internal.map(hostOf) : [];
  const assignments = writtenIn(lost)
    .filter(({ variable, statement }) => variable || statement.oversized)
    .map((one) => (one.variable === "NO_PROXY" ? { ...one, value: [one.value, ...internal].join(",") } : one));
  const { renderedBy } = long.file;
  const caveats = [
    long.cut ? "The new NO_PROXY has only the start of the list. Cover the rest with domain suffixes and CIDRs." : [],
    renderedBy
      ? `${renderedBy} renders the long line. For a lasting fix, give it a short no-proxy list with no wide CIDR for it to expand.`
      : "The new drop-in file replaces the long line, which can then be deleted.",
  ].flat();
  return blame(code, long, explanation, addDropIn(setup, assignments, long.syntax), ...caveats);
}

export const sizeLimits: CauseCheck = (analysis) => {
  const { setup, evidence, statements, needed, bySystemd } = analysis;
  const oversized = statements.filter(({ file, oversized }) => oversized && isDaemons(file));
  if (evidence.restart.failure === "argument-list-too-long") {
    const tooLong = [...bySystemd.variables.values()].filter(({ value }) => value.length > longestValue);
    const long = oversized.findLast((statement) => tooLong.some((variable) => standsAt(statement, variable)));
    if (!long) return undefined;
    const explanation = `This line has ${sizeOf(long)}. The kernel refuses to start a program with an environment variable of over 128 KiB, so ${setup.runtime.name} does not start.`;
    return restate(analysis, "variable-too-long", explanation, long, [long]);
  }

  const long = oversized.find(({ bytes, syntax }) => syntax === "unit" && bytes >= lineLimit);
  if (!long || !needed) return undefined;
  const dropped = statements.filter(({ file, line }) => file === long.file && line >= long.line);
  if (!analysis.lost.some(({ statement }) => dropped.includes(statement))) return undefined;
  const explanation = `This line has ${sizeOf(long)}. At a line of over 1 MiB systemd stops reading the file, and logs nothing, so ${setup.runtime.name} gets none of the variables from here on.`;
  return restate(analysis, "line-too-long", explanation, long, dropped);
};
