import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RigError } from "../../harness/errors.js";
import type { CellResult, Results } from "../../harness/evidence/results.js";
import { packagePath } from "../../harness/paths.js";

export interface Timed {
  seconds: number;
  /** Until the line with the first cell's verdict. */
  verdictSeconds: number;
  peakMegabytes: number;
}

// The child says its own peak as it exits, on a descriptor of its own.
const reportPeak =
  'import { writeSync } from "node:fs"; import { isMainThread } from "node:worker_threads"; if (isMainThread) process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));';

// Reading extra CAs triples an empty Node's start, which would flatter every ratio to it.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

/** From the start of a Node process to its end. It must succeed. */
export async function timeNode(args: string[], { withPeak = false } = {}): Promise<Timed> {
  const preload = withPeak ? ["--import", `data:text/javascript,${encodeURIComponent(reportPeak)}`] : [];
  const startedAt = performance.now();
  const child = spawn(process.execPath, [...preload, ...args], { env, stdio: ["ignore", "pipe", "inherit", "pipe"] });
  const elapsed = (): number => (performance.now() - startedAt) / 1000;
  let [output, kilobytes, verdictSeconds] = ["", "", NaN];
  child.stdout?.on("data", (chunk: Buffer) => {
    output = (output + chunk.toString()).slice(-20_000);
    if (Number.isNaN(verdictSeconds) && /^\[1\//m.test(output)) verdictSeconds = elapsed();
  });
  child.stdio[3]?.on("data", (chunk: Buffer) => (kilobytes += chunk.toString()));
  const [status] = (await once(child, "close")) as [number | null];
  if (status !== 0) throw new RigError(`${output}\n${args.join(" ")} ended with ${status}, so its time means nothing.`);
  return { seconds: elapsed(), verdictSeconds, peakMegabytes: Number(kilobytes) / 1024 };
}

export const pullrig = packagePath("bin/pullrig.js");

export async function timeRun(args: string[]): Promise<Timed & { cells: CellResult[] }> {
  const out = mkdtempSync(join(tmpdir(), "pullrig-bench-"));
  try {
    const timed = await timeNode([pullrig, "run", ...args, "--out", out], { withPeak: true });
    return { ...timed, cells: (JSON.parse(readFileSync(join(out, "results.json"), "utf8")) as Results).cells };
  } finally {
    rmSync(out, { recursive: true, force: true });
  }
}
