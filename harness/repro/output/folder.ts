// The folder of `--out`, which holds one answer at a time.
import { readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { prepareOutput } from "../../report/write-reports.js";
import { UsageError } from "../../support/errors.js";

export const fileNames = ["report.html", "note.txt", "fix.diff", "repro.scenario.ts", "repro.json"] as const;

export async function clearOutput(folder: string): Promise<void> {
  await prepareOutput(folder);
  // What cannot be removed cannot be replaced either, and that error names the file.
  await Promise.allSettled(fileNames.map((name) => rm(join(folder, name), { force: true })));
}

/** Returns the function that puts the file back as it is now. */
async function remember(path: string): Promise<() => Promise<void>> {
  const [content, { mode, atime, mtime }] = await Promise.all([readFile(path), stat(path)]);
  return async () => {
    await writeFile(path, content, { mode });
    await utimes(path, atime, mtime);
  };
}

/**
 * Runs `answer` with the last answer out of the folder, so that a run that breaks off or is killed leaves none as its own.
 * A refused input or flag puts it back, since some are refused only once the lab has run.
 */
export async function replacingAnswer<T>(folder: string, answer: () => Promise<T>): Promise<T> {
  const remembered = await Promise.allSettled(fileNames.map((name) => remember(join(folder, name))));
  await clearOutput(folder);
  try {
    return await answer();
  } catch (error) {
    const putBack = remembered.flatMap((file) => (file.status === "fulfilled" ? file.value : []));
    if (error instanceof UsageError) await Promise.allSettled(putBack.map((restore) => restore()));
    throw error;
  }
}
