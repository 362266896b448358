import { nameStep } from "../evidence/describe-step.js";
import { summarizeOutcome } from "../evidence/outcome-words.js";
import { printable } from "../evidence/printable.js";
import type { CellResult, Results } from "../evidence/results.js";
import { countVerdicts, explanationOf } from "./matrix.js";
import { describePrograms } from "./programs.js";
import { errorsOutsideCells, mergeProblems } from "./run-problems.js";
import { rigErrorDefinition } from "./terms.js";

const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML has no way to write most control characters, or half a surrogate pair. */
function escape(text: string): string {
  return printable(text)
    .replace(/\p{Surrogate}/gu, "\ufffd")
    .replace(/[&<>"]/g, (character) => entities[character] ?? "");
}

function element(name: string, attributes: Record<string, string | number>, content = ""): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escape(String(value)).replace(/[\n\t]/g, " ")}"`,
  );
  return `<${name}${pairs.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

function lines(children: string[]): string {
  return children.length > 0 ? `\n${children.join("\n")}\n` : "";
}

function verdictElements(cell: CellResult): string[] {
  const { verdict, reason = verdict } = cell;
  if (verdict === "pass") return [];
  if (verdict === "skipped") return [element("skipped", { message: reason })];
  const message = (reason.split("\n\n", 1)[0] ?? "").slice(0, 1000);
  if (verdict === "fail") return [element("failure", { message, type: verdict }, escape(explanationOf(cell)))];
  return [element("error", { message, type: verdict }, escape(`${explanationOf(cell)}\n\n${rigErrorDefinition}`))];
}

function testCase(cell: CellResult): string {
  const { file, scenario, label, seconds, steps } = cell;
  const outcomes = steps.map((step) => `${nameStep(step)}: ${summarizeOutcome(step)}`);
  const story = [describePrograms([cell]), ...outcomes].filter(Boolean).join("\n");
  const children = [...verdictElements(cell), ...(story ? [element("system-out", {}, escape(story))] : [])];
  return element(
    "testcase",
    { classname: file, name: `${scenario} [${label}]`, time: seconds.toFixed(3) },
    lines(children),
  );
}

function totals(cells: readonly CellResult[]): Record<string, string | number> {
  const counts = countVerdicts(cells);
  const time = cells.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  return { tests: cells.length, failures: counts.fail, errors: counts["rig-error"], time };
}

/** What is wrong with a run as a whole must show in a system that reads only this file. */
function problemCases(file: string, scenario: string, reasons: string[]): CellResult[] {
  const blank = { containerd: null, systemd: null, seconds: 0, steps: [], files: [] };
  return reasons.map((reason, index) => ({
    file,
    scenario,
    label: String(index + 1),
    ...blank,
    verdict: "rig-error",
    reason,
  }));
}

/** A suite for each scenario file, and a case for each cell. */
export function renderJunit(results: Results): string {
  const cells = [
    ...results.cells,
    ...problemCases("pullrig run", "no error outside the cells", errorsOutsideCells(results)),
    ...problemCases("pullrig merge", "the runs fit together", mergeProblems(results)),
  ];
  const suites = [...new Set(cells.map(({ file }) => file))].map((name) => {
    const own = cells.filter(({ file }) => file === name);
    return element(
      "testsuite",
      { name, ...totals(own), skipped: countVerdicts(own).skipped },
      lines(own.map(testCase)),
    );
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", { name: "pullrig", ...totals(cells) }, lines(suites))}\n`;
}
