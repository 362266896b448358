import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { acquireEngine } from "../harness/engine/connect.js";
import { RigError } from "../harness/support/errors.js";
import { inTemporaryFolder, pullrig, timeRun } from "./rig/command.js";
import { inTurns, row, tableOf } from "./rig/figures.js";
import { median } from "./table.js";

const rounds = 9;
const leastSpeedUp = 2.5;
/** The time that a user takes for an edit. The next node boots in it, and so does not slow the whole run either. */
const editMs = 2000;

function scenarioNamed(name: string): string {
  return `import { expect, scenario } from "pullrig";
scenario("${name}", async ({ lab }) => {
  const image = await lab.publish("quay.io/acme/app:1");
  const node = await lab.node();
  await node.dropIn("containerd", "proxy.conf", \`[Service]\\nEnvironment=HTTPS_PROXY=\${lab.proxy.url}\\n\`);
  expect(await node.restart("containerd")).toSucceed();
  expect(await node.pull(image)).toSucceed({ via: "proxy" });
});
`;
}

async function measure(folder: string): Promise<number[]> {
  const file = join(folder, "pull.scenario.ts");
  const args = [file, "--containerd", "1.7"];
  writeFileSync(file, scenarioNamed("first"));
  const child = spawn(process.execPath, [pullrig, "run", ...args, "--watch"], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  process.once("exit", () => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const lineWith = async (words: string): Promise<string> => {
    for (let line = await lines.next(); !line.done; line = await lines.next())
      if (line.value.includes(words)) return line.value;
    throw new RigError(`pullrig run --watch ended before it printed "${words}".`);
  };

  let saves = 0;
  const toReports: number[] = [];
  const saveToVerdict = async (): Promise<number> => {
    const name = `save ${++saves}`;
    const savedAt = performance.now();
    writeFileSync(file, scenarioNamed(name));
    const verdict = await lineWith("[1/1]");
    const seconds = (performance.now() - savedAt) / 1000;
    if (!verdict.includes("✓") || !verdict.includes(name)) throw new RigError(`The rerun did not pass: ${verdict}`);
    await lineWith("Waiting for a change");
    toReports.push((performance.now() - savedAt) / 1000);
    await pause(editMs);
    return seconds;
  };
  try {
    await lineWith("Waiting for a change");
    await pause(editMs);
    const wholeRun = async (): Promise<number> => (await timeRun(args)).seconds;
    return [...(await inTurns(rounds, [wholeRun, saveToVerdict])), median(toReports)];
  } finally {
    child.kill("SIGINT");
    await closed;
  }
}

export async function benchWatch(): Promise<boolean> {
  // A private engine would otherwise start with the first run.
  const engine = await acquireEngine();
  console.error("Measuring: a restart and a pull, as a whole run and under --watch");
  const [whole = NaN, verdict = NaN, reports = NaN] = await inTemporaryFolder(measure).finally(() => engine.release());
  console.log(
    tableOf([
      row("A whole run (s)", whole, "from a save to its verdict", verdict),
      row("A whole run (s)", whole, "from a save to its written reports", reports),
    ]),
  );
  return whole / verdict >= leastSpeedUp;
}
