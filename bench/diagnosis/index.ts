// How often `repro` is right, over the reports of test/cases and over round trips on broken nodes.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { groupsOf } from "../../harness/evidence/groups-of.js";
import { Rig } from "../../harness/lab/rig.js";
import { inTemporaryFolder } from "../rig/command.js";
import type { Settings } from "../settings.js";
import { markdownTable } from "../table.js";
import { inputOf, reportSets, type Report } from "./reports/index.js";
import { runRepro } from "./repro-command.js";
import { roundTrips, runRoundTrip, type RoundTrip } from "./round-trips/index.js";
import { scoreOf, scores, type Answer, type Score } from "./score.js";
import { chosenBy, titleOf } from "./titles.js";

const answersFolder = "pullrig-results/diagnosis";
/** Much of an answer's time is spent waiting for a real time-out. */
const atOnce = 4;

interface Scored {
  score: Score;
  verdict: string;
  output: string;
}

interface Trial {
  set: string;
  name: string;
  cause: string;
  rightAtFirstSight?: boolean;
  run(): Promise<Scored>;
}

/** As the command takes them: `{ privateCa: true }` is `--private-ca`. */
function argumentsOf(flags: object): string[] {
  return Object.entries(flags).flatMap(([name, values]: [string, string | string[] | true]) => {
    const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    return values === true ? flag : [values].flat().flatMap((value) => [flag, value]);
  });
}

async function scoreReport(report: Report): Promise<Scored> {
  const { path, flags } = inputOf(report);
  const { output, answer = { verdict: "refused", findings: [] } } = await inTemporaryFolder((cwd) =>
    runRepro<Answer>([path, ...argumentsOf(flags)], cwd),
  );
  return { score: scoreOf(answer, report), verdict: answer.verdict, output };
}

async function scoreRoundTrip(rig: Rig, row: RoundTrip): Promise<Scored> {
  const { output, cured, harmed, stillWrong, error, ...answer } = await runRoundTrip(rig, row);
  const score = scoreOf(answer, { faults: row.healthy ? [] : [row.blames] }, cured && !harmed);
  const story = `The node said: ${error}\n\n${output}\nAfter the fix: ${stillWrong ?? "cured"}\n`;
  return { score, verdict: answer.verdict, output: story };
}

function firstSight(trials: Trial[]): string {
  const recorded = trials.filter(({ rightAtFirstSight }) => rightAtFirstSight !== undefined);
  const right = recorded.filter(({ rightAtFirstSight }) => rightAtFirstSight).length;
  return recorded.length > 0 ? `${right} of ${recorded.length}` : "not recorded";
}

/** It fails if any answer is falsely claimed. */
export async function benchDiagnosis({ filter }: Settings): Promise<boolean> {
  const rig = new Rig();
  const trials = chosenBy<Trial>(filter, [
    ...Object.entries(reportSets).flatMap(([set, reports]) =>
      reports.map((report) => ({ ...report, set, run: () => scoreReport(report) })),
    ),
    ...roundTrips.map((row) => ({ ...row, set: `${row.set} nodes`, run: () => scoreRoundTrip(rig, row) })),
  ]);

  mkdirSync(answersFolder, { recursive: true });
  const runAndSave = async (trial: Trial): Promise<Trial & Scored> => {
    const { set, name, cause } = trial;
    const scored = await trial.run();
    const file = join(answersFolder, `${`${set} ${name}`.replace(/\W+/g, "-")}.txt`);
    writeFileSync(file, `The true cause: ${cause}\nScore: ${scored.score}\n\n${scored.output}`);
    console.error(`${scored.score} (${scored.verdict}): ${titleOf(trial)}`);
    return { ...trial, ...scored };
  };
  const results = await pLimit(atOnce)
    .map(trials, runAndSave)
    .finally(() => rig.close());

  const rows = groupsOf(results, ({ set }) => set).map((group) => [
    group[0].set,
    ...scores.map((score) => String(group.filter((result) => result.score === score).length)),
    firstSight(group),
  ]);
  console.log(markdownTable(["Set", ...scores, "right at first sight"], rows));
  console.log(`\nEach answer is in ${answersFolder}.`);
  return results.every(({ score }) => score !== "falsely claimed");
}
