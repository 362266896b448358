import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseColumns } from "../../harness/lab/columns.js";
import { reproductionOf } from "../../harness/repro/conclude.js";
import { writeOutput } from "../../harness/repro/output/index.js";
import { prepareCase } from "../../harness/diagnosis/case.js";
import { reproduceOn } from "../../harness/repro/reproduce.js";
import { project } from "./cli.js";

/** What `repro` answers, on one version and with no real time-out. `codes` are those of the causes, or of the alternatives'. */
export async function answerOf(rig, context, paths, flags) {
  const known = await prepareCase(paths, flags);
  const rejecting = (possible) =>
    possible.network.egress === "drop" ? { ...possible, network: { ...possible.network, egress: "reject" } } : possible;
  known.networks = known.networks.map((group) => group.map(rejecting));
  known.evidence.stated.egress ??= "reject";
  const column = parseColumns(known.versions ?? "1.7").at(-1);
  const outcomes = known.obstacle ? [] : [await reproduceOn(rig, column, known)];

  const folder = project(context, {});
  const printed = await writeOutput(reproductionOf(known, outcomes), folder);
  const json = JSON.parse(readFileSync(join(folder, "repro.json"), "utf8"));
  const explanations = [...json.results, ...json.alternatives];
  return {
    ...json,
    printed,
    codes: explanations.flatMap(({ causes }) => causes.map(({ code }) => code)),
    fix: explanations.flatMap(({ fix }) => [fix.diff, ...fix.instructions]).join("\n"),
    diff: readFileSync(join(folder, "fix.diff"), "utf8"),
  };
}
