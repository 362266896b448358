// Runs one set, and saves each printed answer: node dist/bench/diagnosis/round-trips/main.js SET FOLDER [PATTERN]
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Rig } from "../../../harness/lab/rig.js";
import { messageOf, requireOneOf } from "../../../harness/support/errors.js";
import { roundTrips, runRoundTrip, type RoundTrip } from "./index.js";

const [name = "", folder = "pullrig-results/round-trips", pattern = ""] = process.argv.slice(2);
const set = requireOneOf("set", name, [...new Set(roundTrips.map((row) => row.set))]);
const rig = new Rig({ concurrency: 2 });

async function describe(row: RoundTrip): Promise<string> {
  const { verdict, findings, output, error, cured, stillWrong, leaked, harmed } = await runRoundTrip(rig, row);
  const blamed = findings.map(({ code, basis, file, line }) =>
    [code, `(${basis})`, file && `${file}:${line ?? ""}`].filter(Boolean).join(" "),
  );
  const marks = [verdict, cured ? "cured" : "not cured", leaked && "LEAKED", harmed && "HARMED"].filter(Boolean);
  const summary = `${row.name}: ${marks.join(", ")}\n  true:   ${row.cause}\n  blamed: ${blamed.join("; ") || "nothing"}`;
  const story = [summary, `The node said: ${error}`, `After the steps: ${stillWrong ?? "cured"}`, output];
  writeFileSync(join(folder, `${row.name.replace(/\W+/g, "-")}.txt`), story.join("\n\n"));
  return summary;
}

mkdirSync(folder, { recursive: true });
const rows = roundTrips.filter((row) => row.set === set && new RegExp(pattern).test(row.name));
await Promise.all(
  rows.map(async (row) => console.log(await describe(row).catch((error) => `${row.name}: ${messageOf(error)}`))),
);
await rig.close();
