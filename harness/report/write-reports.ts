import { access, constants, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UsageError } from "../errors.js";
import type { Results } from "../evidence/results.js";

/** Called before a run, so that no results are lost to a bad folder. */
export async function prepareOutput(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new UsageError(`Results cannot be written to ${folder} (${messageOf(error)}). Give --out another folder.`);
  }
}

export async function writeReports(folder: string, results: Results): Promise<void> {
  await writeFile(join(folder, "results.json"), `${JSON.stringify(results, null, 2)}\n`);
}
