// How long the README's `repro` keeps its reader waiting for each thing that it tells.
import { packagePath } from "../harness/support/paths.js";
import { inTemporaryFolder, pullrig, timeCommand } from "./rig/command.js";
import { markdownTable } from "./table.js";

const marks = { "First findings": /^First findings/m, "A fix that pulls": /^With the .*fix/m, Verdict: /^Proved/m };

export async function benchRepro(): Promise<void> {
  const seconds = new Map<string, number>();
  const onOutput = (output: string, elapsed: number): void => {
    for (const [name, mark] of Object.entries(marks))
      if (!seconds.has(name) && mark.test(output)) seconds.set(name, elapsed);
  };
  const repro = [pullrig, "repro", packagePath("docs/examples/customer"), "--image", "quay.io/acme/app:1"];
  // The early output is on standard error, and a proved fault exits with 1.
  const args = ["-c", 'exec "$@" 2>&1', "sh", process.execPath, ...repro];
  await inTemporaryFolder((cwd) => timeCommand("sh", args, { cwd, onOutput, exitStatus: 1 }));
  const rows = Object.keys(marks).map((name) => [name, seconds.get(name)?.toFixed(1) ?? "never"]);
  console.log(markdownTable(["`repro` prints", "After, s"], rows));
}
