import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import type Docker from "dockerode";
import { pollFor } from "../deadline.js";
import { readTail, type CommandResult } from "../node/machine.js";

const statusSeconds = 30;

/** Runs a program by the engine's own means, which need nothing in the image. */
export async function execIn(
  container: Docker.Container,
  command: readonly string[],
  variables: string[] = [],
): Promise<CommandResult> {
  const exec = await container.exec({ Cmd: [...command], Env: variables, AttachStdout: true, AttachStderr: true });
  const stream = await exec.start({});
  const outputs = [new PassThrough(), new PassThrough()] as const;
  (container.modem as Docker["modem"]).demuxStream(stream, ...outputs);
  const ended = finished(stream, { writable: false }).finally(() => outputs.forEach((output) => output.end()));
  const [stdout, stderr] = await Promise.all([readTail(outputs[0]), readTail(outputs[1]), ended]);
  const { status } = await pollFor(statusSeconds, "the engine to tell a command's exit status", async () => {
    const { Running, ExitCode } = await exec.inspect();
    return !Running && ExitCode !== null && { status: ExitCode };
  });
  return { status, stdout, stderr };
}
