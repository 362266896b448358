import { realpathSync } from "node:fs";
import { Writable } from "node:stream";
import { BroadcastChannel, receiveMessageOnPort, type MessagePort, type Worker } from "node:worker_threads";
import type { PoolRunnerInitializer, Vite, Vitest } from "vitest/node";
import { within } from "../support/deadline.js";
import { messageOf, UsageError } from "../support/errors.js";
import { Redactor } from "../formats/secrets/redactor.js";
import { cachePath, packagePath } from "../support/paths.js";
import { endThread } from "./end-thread.js";
import { poolOf, startThread, type ThreadData } from "./pool.js";
import { channelName, type WorkerCommand, type WorkerEvent, type WorkerRequest } from "./run-messages.js";
import { displayPath } from "./scenario-files.js";

export interface LaunchedRun {
  /** Ends every cell and removes the lab, even if a scenario never yields. */
  interrupt(): void;
  /** Ends every cell, and keeps the rig unless a scenario never yields. */
  cancel(): void;
  /** Gives the errors that belong to no cell. */
  ended: Promise<string[]>;
}

export type Launch = (request: WorkerRequest, onEvent: (event: WorkerEvent) => void) => LaunchedRun;

interface HostOptions extends ThreadData {
  update?: boolean;
  plugins?: Vite.Plugin[];
}

const compiled = realpathSync(packagePath("dist"));
const signals = ["SIGINT", "SIGTERM"] as const;
const loadSeconds = 15;
const teardownSeconds = 60;
const askEveryMs = 250;
const asksBeforeAbandoning = 12;

async function prepareVitest({ update, plugins, isKept }: HostOptions, pool: PoolRunnerInitializer): Promise<Vitest> {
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
      update,
      cache: false,
      // vitest 5 would answer a later run from this cache, with the code from before the edit.
      ...(isKept && { fsModuleCache: false }),
      pool,
      // The rig decides how many labs are open.
      maxConcurrency: Number.MAX_SAFE_INTEGER,
      passWithNoTests: true,
      disableConsoleIntercept: true,
      reporters: [{}],
      server: {
        deps: { inline: [/\.scenario\.m?[jt]s$/, /\/vitest\/entry\.js$/], external: [/\/dist\/(harness|proxy)\//] },
      },
    },
    {
      cacheDir: cachePath("vite"),
      logLevel: "silent",
      plugins,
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
 * vitest and its one worker thread, which runs scenario files as concurrent tests. A busy loop stops that thread's own
 * timers, so its deadlines for loading and for heeding a command are kept here.
 */
export class VitestHost {
  readonly vitest: Promise<Vitest>;
  private readonly thread: Worker;
  private onThreadFree?: () => void;
  private runId?: string;
  private abandoned?: Promise<string[]>;

  constructor(options: HostOptions) {
    this.thread = startThread({ needsLab: options.needsLab, isKept: options.isKept });
    this.vitest = prepareVitest(
      options,
      poolOf(this.thread, () => this.onThreadFree?.()),
    );
    this.thread.on("exit", () => this.onThreadFree?.());
    // A run reports the error.
    this.vitest.catch(() => undefined);
  }

  /** Whether its thread can serve another run. */
  get isAlive(): boolean {
    return !this.abandoned && this.thread.threadId >= 0;
  }

  readonly launch: Launch = (request, onEvent) => {
    const channel = new BroadcastChannel(channelName);
    const errors: string[] = [];
    let refusal: string | undefined;
    let loadDeadline: NodeJS.Timeout | undefined;
    let command: WorkerCommand | undefined;
    let isListening = false;
    let unanswered = 0;

    const refuseEndlessFile = (file: string): void => {
      refusal ??= `${displayPath(file)} did not finish loading in ${loadSeconds} s. Look for an endless loop or \`await\` at its top level, and move slow work into a scenario.`;
      void this.abandon();
    };

    // It is asked again and again, since a scenario may begin to spin only when its step is broken off.
    const askToStop = (): void => {
      if (!command || !isListening) return;
      if (++unanswered > asksBeforeAbandoning) void this.abandon();
      else channel.postMessage(command);
    };
    const asking = setInterval(askToStop, askEveryMs);

    const receive = (event: WorkerEvent): void => {
      isListening = true;
      if (event.type === "loading" || event.type === "loaded" || event.type === "refused") clearTimeout(loadDeadline);
      if (event.type === "loading") loadDeadline = setTimeout(refuseEndlessFile, loadSeconds * 1000, event.file);
      else if (event.type === "rig") this.runId = event.runId;
      else if (event.type === "stopping") unanswered = 0;
      else if (event.type === "error") errors.push(event.message);
      else if (event.type === "refused") refusal ??= event.message;
      onEvent(event);
    };
    channel.onmessage = (message) => receive((message as { data: WorkerEvent }).data);
    const pending = (): { message: WorkerEvent } | undefined => receiveMessageOnPort(channel as unknown as MessagePort);

    const run = async (): Promise<string[]> => {
      const vitest = await this.vitest;
      vitest.provide("pullrig", request);
      const threadFree = new Promise<void>((resolve) => (this.onThreadFree = resolve));
      const { testModules, unhandledErrors } = await vitest.start();
      // vitest does not wait for its worker's teardown, which must not be cut short or overlap the next run.
      if (this.isAlive) await within(teardownSeconds, "vitest's teardown", threadFree).catch(() => this.abandon());
      // vitest sets it for a failed test. Verdicts are ours to turn into a status.
      process.exitCode = undefined;
      for (let next = pending(); next; next = pending()) receive(next.message);
      errors.push(...((await this.abandoned) ?? []));
      if (refusal) throw new UsageError(refusal);
      // vitest takes the end of an abandoned thread for a crash.
      const seen = this.abandoned ? [] : [...testModules.flatMap((module) => module.errors()), ...unhandledErrors];
      errors.push(...seen.map((error) => (error as { message?: string }).message ?? String(error)));
      return [...new Set(errors.map((error) => new Redactor().redact(error)))];
    };

    let isOver = false;
    const stop = (type: WorkerCommand["type"]): void => {
      if (isOver || command?.type === "interrupt" || command?.type === type) return;
      command = { type };
      askToStop();
    };
    return {
      interrupt: () => stop("interrupt"),
      cancel: () => stop("cancel"),
      ended: run().finally(() => {
        isOver = true;
        clearTimeout(loadDeadline);
        clearInterval(asking);
        channel.close();
      }),
    };
  };

  /** Ends the thread wherever it is, and removes any rig that it has. Gives the error, if that fails. */
  abandon(): Promise<string[]> {
    const stopThread = (): void => void endThread(this.thread);
    return (this.abandoned ??= (this.runId ? removeLabOf(this.runId, stopThread) : Promise.resolve(stopThread())).then(
      () => [],
      (error: unknown) => [`The lab could not be removed (${messageOf(error)}). Run \`pullrig clean\`.`],
    ));
  }

  async close(): Promise<string[]> {
    const errors = await this.abandon();
    await (await this.vitest).close();
    return errors;
  }
}

/** One run, in a thread of its own. */
export const launch: Launch = (request, onEvent) => {
  const host = new VitestHost({ needsLab: request.plan !== undefined, update: request.plan?.update });
  const run = host.launch(request, onEvent);
  return { ...run, ended: run.ended.finally(() => host.close()) };
};
