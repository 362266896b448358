import { join } from "node:path";
import { renderPage } from "../../report/html/index.js";
import { reproPageOf } from "../../report/html/page.js";
import { writeResultFile } from "../../report/write-reports.js";
import type { Reproduction } from "../outcome.js";
import { accountOf } from "./account.js";
import { cellsOf } from "./cells.js";
import { clearOutput, fileNames } from "./folder.js";
import { printScenario } from "./scenario.js";
import { secretsOf } from "./secrets.js";
import { renderVerdict } from "./terminal.js";
import { verdictOf } from "./verdict.js";

/** Writes the four files, and returns the verdict for the terminal. */
export async function writeOutput(reproduction: Reproduction, folder: string): Promise<string> {
  await clearOutput(folder);
  const secrets = secretsOf(reproduction);
  const { json, diff } = accountOf(reproduction, secrets);
  const verdict = verdictOf(reproduction, json, diff, secrets);
  const contents = {
    "repro.json": `${JSON.stringify(json, null, 2)}\n`,
    "fix.diff": diff,
    "repro.scenario.ts": printScenario(reproduction, secrets),
    "report.html": renderPage(reproPageOf(verdict, cellsOf(reproduction, secrets))),
  };
  for (const name of fileNames) await writeResultFile(join(folder, name), contents[name]);
  const written = fileNames.map((name) => (contents[name].length > 0 ? name : `${name} (empty)`));
  return renderVerdict(verdict, folder, written);
}
