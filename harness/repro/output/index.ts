import { join } from "node:path";
import { renderPage } from "../../report/html/index.js";
import { reproPageOf } from "../../report/html/page.js";
import { writeResultFile } from "../../report/write-reports.js";
import type { Reproduction } from "../outcome.js";
import { accountOf } from "./account.js";
import { answerOf } from "./answer.js";
import { reproCells } from "./cells.js";
import { clearOutput, fileNames } from "./folder.js";
import { renderNote } from "./note.js";
import { printScenario } from "./scenario.js";
import { secretsOf } from "./secrets.js";
import { renderAnswer } from "./terminal.js";

/** Writes the files, and returns the answer for the terminal. */
export async function writeOutput(reproduction: Reproduction, folder: string): Promise<string> {
  await clearOutput(folder);
  const secrets = secretsOf(reproduction);
  const account = accountOf(reproduction, secrets);
  const answer = answerOf(reproduction, account, secrets);
  const contents = {
    "repro.json": `${JSON.stringify(account.json, null, 2)}\n`,
    "fix.diff": account.diff,
    "note.txt": renderNote(answer),
    "repro.scenario.ts": printScenario(reproduction, secrets),
    "report.html": renderPage(reproPageOf(answer, reproCells(reproduction, secrets))),
  };
  for (const name of fileNames) await writeResultFile(join(folder, name), contents[name]);
  const written = fileNames.map((name) => (contents[name].length > 0 ? name : `${name} (empty)`));
  return renderAnswer(answer, folder, written);
}
