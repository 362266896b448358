import { randomUUID } from "node:crypto";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import type Docker from "dockerode";
import { pollFor } from "../support/deadline.js";
import { commandSeconds, readTail, type CommandResult } from "../node/machine.js";
import { endsWithin, killedStatus, promptSeconds, type SupervisedResult, type WatchOutput } from "../node/supervise.js";
import type { Watchdog } from "../support/watchdog.js";

const statusSeconds = 30;

interface ContainerExecOptions {
  variables?: string[];
  cwd?: string;
  watch?: WatchOutput;
}

interface RunningExec {
  /** Settles with what there is once the output has ended, or has been let go of. */
  texts: Promise<[stdout: string, stderr: string]>;
  status: Promise<number>;
  letGo(): void;
}

// Debian's sh has no pipefail, but its images have bash.
const withPipefail =
  'if (set -o pipefail) 2>/dev/null; then exec sh -o pipefail -c "$0"; else exec bash -o pipefail -c "$0"; fi';

// The engine cannot signal an exec, or say which process it is in the container. Its children inherit its mark.
const killMarked = `for process in /proc/[0-9]*; do
    tr '\\0' '\\n' <"$process/environ" | grep -qx "$0" && kill -9 "\${process#/proc/}"
  done`;

/** The words that run a line in a container's own shell. */
export function shellLine(line: string): string[] {
  return /(?<!\|)\|(?!\|)/.test(line) ? ["sh", "-c", withPipefail, line] : ["sh", "-c", line];
}

async function startExec(
  container: Docker.Container,
  command: readonly string[],
  { variables, cwd, watch }: ContainerExecOptions,
): Promise<RunningExec> {
  const exec = await container.exec({
    Cmd: [...command],
    Env: variables,
    WorkingDir: cwd,
    AttachStdout: true,
    AttachStderr: true,
  });
  const stream = await exec.start({});
  const outputs = [new PassThrough(), new PassThrough()] as const;
  (container.modem as Docker["modem"]).demuxStream(stream, ...outputs);
  const exited = async (): Promise<{ status: number } | false> => {
    const { Running, ExitCode } = await exec.inspect();
    return !Running && ExitCode !== null && { status: ExitCode };
  };
  const status = finished(stream, { writable: false })
    .finally(() => outputs.forEach((output) => output.end()))
    .then(async () => (await pollFor(statusSeconds, "the engine to tell a command's exit status", exited)).status);
  const texts = Promise.all([readTail(outputs[0]), readTail(outputs[1])]);
  for (const output of outputs) watch?.(output);
  return { texts, status, letGo: () => stream.destroy() };
}

/** Runs a program by the engine's own means, which need nothing in the image. */
export async function execIn(container: Docker.Container, command: readonly string[]): Promise<CommandResult> {
  const running = await startExec(container, command, {});
  const [status, [stdout, stderr]] = await Promise.all([running.status, running.texts]);
  return { status, stdout, stderr };
}

/** As `supervise` on a node. In an image with no shell, an overdue program runs on until the lab closes. */
export async function superviseIn(
  container: Docker.Container,
  watchdog: Watchdog,
  command: readonly string[],
  { seconds, watch, variables = [], cwd }: ContainerExecOptions & { seconds: number },
): Promise<SupervisedResult> {
  const mark = `PULLRIG_STEP=${randomUUID()}`;
  const start = startExec(container, command, { variables: [...variables, mark], cwd, watch });
  const running = await watchdog.wait(commandSeconds, "the engine to start a command", start);

  const overdue = !(await endsWithin(seconds, watchdog.race(running.status)));
  if (overdue) {
    const killed = execIn(container, ["sh", "-c", killMarked, mark]);
    await watchdog.wait(promptSeconds, "the engine to end a command that had passed its deadline", killed);
    running.letGo();
  }
  const [stdout, stderr] = await running.texts;
  return { status: overdue ? killedStatus : await running.status, stdout, stderr, overdue };
}
