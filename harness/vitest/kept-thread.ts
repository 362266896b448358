// Under `--watch` one thread serves many runs. vitest evaluates the user's modules anew for each. This file keeps the
// rig between them, and gives the thread up if a run has left anything else behind that the next could notice.
import { createRequire } from "node:module";
import { getHeapStatistics } from "node:v8";
import type { RunnerOptions } from "../lab/cell-runner.js";
import { catchLooseErrors } from "../lab/loose-errors.js";
import { Rig } from "../lab/rig.js";
import { pollUntil } from "../support/deadline.js";
import { packagePath } from "../support/paths.js";
import { inside } from "./scenario-files.js";
import { send } from "./worker-channel.js";

const mostHeapBytes = 512 * 1024 ** 2;
/** The gateway and the registry keep a little of each lab too, such as its certificates. */
const mostRuns = 200;
/** vitest's own last timer runs out within this time. */
const settleSeconds = 0.5;
const leftovers: Record<string, string> = {
  Timeout: "a timer",
  TCPServerWrap: "a server",
  ProcessWrap: "a child process",
};

let rig: Rig | undefined;
let runs = 0;
let stopCatching: (() => void) | undefined;

/** The rig of the last run, unless that has broken since. */
export async function keptRig(options: RunnerOptions): Promise<Rig> {
  if (rig?.watchdog.error) await rig.close().finally(() => (rig = undefined));
  // A capture would lack the packets of a spare's boot.
  return (rig ??= new Rig({ ...options, keepsSpares: options.captureInto === undefined }));
}

function globalValues(): Map<string, unknown> {
  // Node defines some globals by a getter until their first use. vitest's begin with underscores, and each run sets `console`.
  const descriptors = Object.entries(Object.getOwnPropertyDescriptors(globalThis));
  const watched = descriptors.filter(([name]) => !name.startsWith("__") && name !== "console");
  return new Map(watched.map(([name, descriptor]) => [name, descriptor.get ? globalValues : descriptor.value]));
}

function changedGlobal(before: Map<string, unknown>): string | undefined {
  const isChanged = ([name, value]: [string, unknown]): boolean =>
    !before.has(name) || (before.get(name) !== globalValues && !Object.is(before.get(name), value));
  const [name] = [...globalValues()].find(isChanged) ?? [];
  return name && `the global "${name}" set`;
}

/** Node keeps what `require` has loaded, and vitest cannot evaluate it anew. */
function requiredFile(): string | undefined {
  const isUsers = (file: string): boolean => !file.includes("/node_modules/") && !inside(packagePath("dist"), file);
  const file = Object.keys(createRequire(import.meta.url).cache).find(isUsers);
  return file && `${file} loaded by require()`;
}

async function stillRunning(): Promise<string | undefined> {
  const find = (): string | undefined =>
    process
      .getActiveResourcesInfo()
      .map((kind) => leftovers[kind])
      .find(Boolean);
  await pollUntil(settleSeconds, async () => !find());
  const found = find();
  return found && `${found} running`;
}

export async function runAndRest(run: () => Promise<void>): Promise<void> {
  const [environment, globals] = [{ ...process.env }, globalValues()];
  stopCatching?.();
  await run();
  // What a scenario has left behind may still fail, which must not end the thread.
  stopCatching = catchLooseErrors(() => undefined);
  for (const name of Object.keys(process.env)) if (!(name in environment)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, environment);

  // The rig's own deadlines are timers too.
  await rig?.idle();
  const leftover = changedGlobal(globals) ?? requiredFile() ?? (await stillRunning());
  if (leftover) send({ type: "spent", reason: `A scenario left ${leftover}, so the next run starts a new lab.` });
  else if (++runs >= mostRuns || getHeapStatistics().used_heap_size > mostHeapBytes) send({ type: "spent" });
  else rig?.prepareNextRun();
}
