import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RigError } from "../../harness/support/errors.js";
import type { CellResult, Results } from "../../harness/evidence/results.js";
import { packagePath } from "../../harness/support/paths.js";

export interface Timed {
  seconds: number;
  /** Until the line of the first cell that passed. */
  verdictSeconds: number;
  /** Only `timeRun` measures it. */
  peakMegabytes: number;
}

export interface CommandOptions {
  cwd?: string;
  /** Beside the benchmark's own environment variables. */
  env?: NodeJS.ProcessEnv;
  /** Shows the command's output as the benchmark's progress. */
  echo?: boolean;
  /** Hears the end of the output so far, each time that it grows. */
  onOutput?: (output: string, seconds: number) => void;
  /** The one that it must end with, if not 0. */
  exitStatus?: number;
}

// The child says its own peak as it exits, on a descriptor of its own.
const reportPeak =
  'import { writeSync } from "node:fs"; import { isMainThread } from "node:worker_threads"; if (isMainThread) process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));';
const passedCell = /^\[\d+\/\d+\] \S*✓/m;

/** From the start of a process to its end. */
export async function timeCommand(program: string, args: string[], options: CommandOptions = {}): Promise<Timed> {
  const env = { ...process.env, ...options.env };
  const startedAt = performance.now();
  const child = spawn(program, args, { cwd: options.cwd, env, stdio: ["ignore", "pipe", "inherit", "pipe"] });
  const elapsed = (): number => (performance.now() - startedAt) / 1000;
  let [output, kilobytes, verdictSeconds] = ["", "", NaN];
  child.stdout?.on("data", (chunk: Buffer) => {
    if (options.echo) process.stderr.write(chunk);
    output = (output + chunk.toString()).slice(-20_000);
    options.onOutput?.(output, elapsed());
    if (Number.isNaN(verdictSeconds) && passedCell.test(output)) verdictSeconds = elapsed();
  });
  child.stdio[3]?.on("data", (chunk: Buffer) => (kilobytes += chunk.toString()));
  const [status] = (await once(child, "close")) as [number | null];
  if (status !== (options.exitStatus ?? 0)) {
    const command = [program, ...args.filter((argument) => !argument.startsWith("data:"))].join(" ");
    throw new RigError(`${options.echo ? "" : `${output}\n`}${command} ended with exit status ${status}.`);
  }
  return { seconds: elapsed(), verdictSeconds, peakMegabytes: Number(kilobytes) / 1024 };
}

export function timeNode(args: string[], options: CommandOptions = {}): Promise<Timed> {
  // Reading extra CAs triples an empty Node's start, which would flatter every ratio to it.
  return timeCommand(process.execPath, args, { ...options, env: { ...options.env, NODE_EXTRA_CA_CERTS: undefined } });
}

export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "pullrig-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const pullrig = packagePath("bin/pullrig.js");

/** A restart and a pull through the proxy, in one cell. */
export const oneScenario = ["incidents/ctr-ignores-daemon-proxy", "1b the same node", "--containerd", "1.7"];

export function timeRun(
  args: string[],
  options: CommandOptions = {},
  bin = pullrig,
): Promise<Timed & { cells: CellResult[] }> {
  return inTemporaryFolder(async (out) => {
    const preload = ["--import", `data:text/javascript,${encodeURIComponent(reportPeak)}`];
    const timed = await timeNode([...preload, bin, "run", ...args, "--out", out], options);
    return { ...timed, cells: (JSON.parse(readFileSync(join(out, "results.json"), "utf8")) as Results).cells };
  });
}
