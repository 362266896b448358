import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { pullrig } from "../rig/command.js";

export interface ReproRun<Answer> {
  /** What the command printed. */
  output: string;
  /** The text of each file that it wrote. */
  written: string[];
  /** Its repro.json. Undefined if it refused the input. */
  answer?: Answer;
}

/** Runs the real command in an empty folder. */
export async function runRepro<Answer>(args: string[], cwd: string): Promise<ReproRun<Answer>> {
  const output = await new Promise<string>((resolve) =>
    // The exit status only repeats the verdict.
    execFile(process.execPath, [pullrig, "repro", ...args], { cwd }, (_, out, err) => resolve(out + err)),
  );
  const written = globSync("pullrig-repro/**", { cwd, absolute: true, dot: true }).map((path) =>
    readFileSync(path, "utf8"),
  );
  const json = join(cwd, "pullrig-repro/repro.json");
  return { output, written, answer: existsSync(json) ? (JSON.parse(readFileSync(json, "utf8")) as Answer) : undefined };
}
