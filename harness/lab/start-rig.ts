import { spawn } from "node:child_process";
import type { Engine } from "../engine/connect.js";
import { requireKnownOptions, requireOneOf, UsageError } from "../support/errors.js";
import { proxyPrograms } from "../evidence/results.js";
import { packagePath } from "../support/paths.js";
import type { Lab } from "./lab.js";
import { Rig, type LabOptions, type RigOptions } from "./rig.js";

/** What a user's labs share: the engine, the images and a network. While it is idle, it does not keep Node running. */
export interface RunningRig extends AsyncDisposable {
  /** Waits until the machine has room, and opens a lab. */
  lab(options?: LabOptions): Promise<Lab>;
  /** Removes all that it has started, with any lab that is still open. */
  close(): Promise<void>;
}

function checkOptions(options: RigOptions): void {
  requireKnownOptions("startRig()", options, ["concurrency", "proxyProgram", "onProgress"]);
  const { concurrency = 1, proxyProgram = "pullrig" } = options;
  requireOneOf("proxyProgram", proxyProgram, proxyPrograms);
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new UsageError(`startRig() has concurrency: ${JSON.stringify(concurrency)}. Give a whole number from 1.`);
  }
}

/** Has the run removed once this process has ended, in whatever way. Returns the function that calls this off. */
function removeAfterExit({ kind }: Engine, runId: string): () => void {
  const remover = spawn(process.execPath, [packagePath("dist/harness/engine/remover.js"), kind, runId], {
    // Options meant for this process, such as a debugger's port, are not for it. Nor is a Ctrl-C.
    env: { ...process.env, NODE_OPTIONS: undefined },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without it, the next run's sweep removes what is left.
  remover.on("error", () => undefined).unref();
  return () => void remover.kill();
}

/** Starts a rig, and builds the images that the machine lacks. One that cannot start leaves nothing behind. */
export async function startRig(options: RigOptions = {}): Promise<RunningRig> {
  checkOptions(options);
  const rig = new Rig(options);
  const callOffRemoval = removeAfterExit(await rig.engine(), rig.runId);
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= rig.close().then(callOffRemoval));
  try {
    const { gateway, registry } = await rig.start();
    await Promise.all([gateway, registry]);
  } catch (error) {
    await close();
    throw error;
  }
  return { lab: (labOptions) => rig.lab(labOptions), close, [Symbol.asyncDispose]: close };
}
