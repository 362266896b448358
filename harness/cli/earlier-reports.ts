// However `run` or `merge` ends, CI must not publish the reports of an earlier run as its own.
import { existsSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { parseArgs } from "node:util";
import { removeDrawnFiles, setAsideResults } from "../report/earlier-results.js";
import { defaultResultsFolder } from "./arguments.js";

/** Whether the file is this path or lies under it. */
export function liesAt(file: string, path: string): boolean {
  return (
    existsSync(file) && existsSync(path) && join(realpathSync(file), sep).startsWith(join(realpathSync(path), sep))
  );
}

/** A results.json that is among a merge's inputs stays where it is. */
export function withdrawReports(out: string, inputs: readonly string[] = []): Promise<void> {
  const isInput = inputs.some((input) => liesAt(join(out, "results.json"), input));
  return isInput ? removeDrawnFiles(out) : setAsideResults(out);
}

/** For a command line that was refused. It is read again leniently, since --out may stand after the mistake. */
export async function withdrawReportsOf(args: string[]): Promise<void> {
  const options = { out: { type: "string" }, help: { type: "boolean", short: "h" } } as const;
  const { values, positionals } = parseArgs({ args, options, strict: false });
  const [command, ...paths] = positionals;
  if (values.help || (command !== "run" && command !== "merge")) return;
  const out = typeof values.out === "string" ? values.out : defaultResultsFolder;
  await withdrawReports(out, command === "merge" ? paths : []);
}
