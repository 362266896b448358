import { realpathSync } from "node:fs";
import { Writable } from "node:stream";
import { BroadcastChannel, receiveMessageOnPort, type MessagePort } from "node:worker_threads";
import { createVitest, type Vitest } from "vitest/node";
import { UsageError } from "../errors.js";
import { Redactor } from "../evidence/redaction.js";
import { cachePath, packagePath } from "../paths.js";
import { channelName, type WorkerCommand, type WorkerEvent, type WorkerRequest } from "./run-messages.js";

export interface LaunchedRun {
  send(command: WorkerCommand): void;
  /** Gives the errors that belong to no cell, such as a scenario's unhandled rejection. */
  ended: Promise<string[]>;
}

const compiled = realpathSync(packagePath("dist"));
const signals = ["SIGINT", "SIGTERM"] as const;

async function prepareVitest(request: WorkerRequest): Promise<Vitest> {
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
      cache: false,
      pool: "threads",
      // The workshop decides how many cells are open.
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

/** Runs scenario files as the concurrent tests of one vitest worker. */
export function launch(request: WorkerRequest, onEvent: (event: WorkerEvent) => void): LaunchedRun {
  const channel = new BroadcastChannel(channelName);
  let refusal: string | undefined;
  const receive = (event: WorkerEvent): void => {
    if (event.type === "refused") refusal ??= event.message;
    onEvent(event);
  };
  channel.onmessage = (message) => receive((message as { data: WorkerEvent }).data);
  const pending = (): { message: WorkerEvent } | undefined => receiveMessageOnPort(channel as unknown as MessagePort);

  async function run(): Promise<string[]> {
    const vitest = await prepareVitest(request);
    const { testModules, unhandledErrors } = await vitest.start().finally(() => vitest.close());
    // vitest sets it for a failed test. Verdicts are ours to turn into a status.
    process.exitCode = undefined;
    for (let next = pending(); next; next = pending()) receive(next.message);
    if (refusal) throw new UsageError(refusal);
    const errors = [...testModules.flatMap((module) => module.errors()), ...unhandledErrors];
    return errors.map((error) => new Redactor().redact((error as { message?: string }).message ?? String(error)));
  }
  return { send: (command) => channel.postMessage(command), ended: run().finally(() => channel.close()) };
}
