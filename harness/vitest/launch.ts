import { realpathSync } from "node:fs";
import { Writable } from "node:stream";
import { BroadcastChannel, receiveMessageOnPort, type MessagePort } from "node:worker_threads";
import type { PoolRunnerInitializer, Vitest } from "vitest/node";
import { messageOf, UsageError } from "../support/errors.js";
import { Redactor } from "../formats/secrets/redactor.js";
import { cachePath, packagePath } from "../support/paths.js";
import { poolOf, startThread } from "./pool.js";
import { channelName, type WorkerCommand, type WorkerEvent, type WorkerRequest } from "./run-messages.js";
import { displayPath } from "./scenario-files.js";

export interface LaunchedRun {
  /** Ends every cell and removes the lab, even if a scenario never yields. */
  interrupt(): void;
  /** Gives the errors that belong to no cell. */
  ended: Promise<string[]>;
}

const compiled = realpathSync(packagePath("dist"));
const signals = ["SIGINT", "SIGTERM"] as const;
const loadSeconds = 15;
const askEveryMs = 250;
const asksBeforeAbandoning = 12;

async function prepareVitest(request: WorkerRequest, pool: PoolRunnerInitializer): Promise<Vitest> {
  const { createVitest } = await import("vitest/node");
  const ours = signals.flatMap((signal) => process.listeners(signal));
  const discard = new Writable({ write: (_chunk, _encoding, done) => done() });
  const vitest = await createVitest(
    "test",
    {
      config: false,
      root: `${compiled}/harness/vitest`,
      include: ["entry.js"],
      exclude: [],
      watch: false,
      update: request.plan?.update,
      cache: false,
      pool,
      // The rig decides how many labs are open.
      maxConcurrency: Number.MAX_SAFE_INTEGER,
      passWithNoTests: true,
      disableConsoleIntercept: true,
      reporters: [{}],
      provide: { pullrig: request },
      server: {
        deps: { inline: [/\.scenario\.m?[jt]s$/, /\/vitest\/entry\.js$/], external: [/\/dist\/(harness|proxy)\//] },
      },
    },
    {
      cacheDir: cachePath("vite"),
      logLevel: "silent",
      resolve: { alias: { pullrig: `${compiled}/harness/index.js` } },
    },
    { stdout: discard, stderr: discard },
  );
  // vitest would exit at once on a signal, before the lab is removed.
  for (const signal of signals) {
    for (const listener of process.listeners(signal)) if (!ours.includes(listener)) process.off(signal, listener);
  }
  return vitest;
}

/** Removes a lab whose own thread cannot. */
async function removeLabOf(runId: string, stopThread: () => void): Promise<void> {
  const [{ acquireEngine }, { removeRun }] = await Promise.all([
    import("../engine/connect.js"),
    import("../engine/sweep.js"),
  ]);
  // The private engine would stop with the thread, if that were its last user.
  const engine = await acquireEngine().finally(stopThread);
  await removeRun(engine, runId).finally(() => engine.release());
}

/**
 * Runs scenario files as the concurrent tests of one vitest worker. A busy loop stops that thread's own timers, so
 * its deadlines for loading and for heeding an interrupt are kept here.
 */
export function launch(request: WorkerRequest, onEvent: (event: WorkerEvent) => void): LaunchedRun {
  const thread = startThread({ needsLab: request.plan !== undefined });
  const channel = new BroadcastChannel(channelName);
  const errors: string[] = [];
  let refusal: string | undefined;
  let runId: string | undefined;
  let loadDeadline: NodeJS.Timeout | undefined;
  let asking: NodeJS.Timeout | undefined;
  let unanswered = 0;
  let abandoned: Promise<void> | undefined;

  function abandon(): void {
    const stopThread = (): void => void thread.terminate();
    abandoned ??= (runId ? removeLabOf(runId, stopThread) : Promise.resolve(stopThread())).catch((error: unknown) => {
      errors.push(`The lab could not be removed (${messageOf(error)}). Run \`pullrig clean\`.`);
    });
  }

  function refuseEndlessFile(file: string): void {
    refusal ??= `${displayPath(file)} did not finish loading in ${loadSeconds} s. Look for an endless loop or \`await\` at its top level, and move slow work into a scenario.`;
    abandon();
  }

  // It is asked again and again, since a scenario may begin to spin only when its step is broken off.
  function askToStop(): void {
    if (++unanswered > asksBeforeAbandoning) abandon();
    else channel.postMessage({ type: "interrupt" } satisfies WorkerCommand);
  }

  function receive(event: WorkerEvent): void {
    if (event.type === "loading" || event.type === "loaded" || event.type === "refused") clearTimeout(loadDeadline);
    if (event.type === "loading") loadDeadline = setTimeout(refuseEndlessFile, loadSeconds * 1000, event.file);
    else if (event.type === "planned") runId = event.runId;
    else if (event.type === "stopping") unanswered = 0;
    else if (event.type === "error") errors.push(event.message);
    else if (event.type === "refused") refusal ??= event.message;
    onEvent(event);
  }
  channel.onmessage = (message) => receive((message as { data: WorkerEvent }).data);
  const pending = (): { message: WorkerEvent } | undefined => receiveMessageOnPort(channel as unknown as MessagePort);

  async function run(): Promise<string[]> {
    const vitest = await prepareVitest(request, poolOf(thread));
    const { testModules, unhandledErrors } = await vitest.start().finally(() => vitest.close());
    // vitest sets it for a failed test. Verdicts are ours to turn into a status.
    process.exitCode = undefined;
    for (let next = pending(); next; next = pending()) receive(next.message);
    await abandoned;
    if (refusal) throw new UsageError(refusal);
    // vitest takes the end of an abandoned thread for a crash.
    const seenByVitest = abandoned ? [] : [...testModules.flatMap((module) => module.errors()), ...unhandledErrors];
    errors.push(...seenByVitest.map((error) => (error as { message?: string }).message ?? String(error)));
    return [...new Set(errors.map((error) => new Redactor().redact(error)))];
  }

  let over = false;
  return {
    interrupt() {
      if (over || asking) return;
      asking = setInterval(askToStop, askEveryMs);
      askToStop();
    },
    ended: run().finally(() => {
      over = true;
      void thread.terminate();
      clearTimeout(loadDeadline);
      clearInterval(asking);
      channel.close();
    }),
  };
}
