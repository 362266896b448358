import { posix } from "node:path";
import { pollUntil } from "../support/deadline.js";
import { requireKnownOptions, UsageError } from "../support/errors.js";
import type { Attempt } from "../clients/client.js";
import { describeStep } from "../evidence/describe-step.js";
import type { Step } from "../evidence/results.js";
import { deadlineSeconds, type DeadlineOptions } from "./duration.js";
import type { Machine } from "./machine.js";
import { invocation, type ShellOptions } from "./shell.js";
import { takeStep, type LabForNode, type StepPlace, type StepPlan } from "./steps.js";
import { attemptOf, supervise, type SupervisedResult } from "./supervise.js";

/** A line of bash, which runs with `pipefail`, or a list of words that no shell reads. */
export type Command = string | readonly string[];

export interface RunOptions extends ShellOptions, DeadlineOptions {
  /** The folder to run it in, as an absolute path. */
  cwd?: string;
}

export interface RunOutcome extends Step {
  exitStatus: number;
  stdout: string;
  stderr: string;
}

export interface PreparedCommand extends Pick<StepPlan<Attempt>, "isBeside"> {
  subject: string;
  words: string[];
  shell: ShellOptions;
}

const waitSeconds = 60;

/** Refuses what would run as something else, or as nothing, and so succeed. Gives the command as a step's subject. */
export function checkCommand(call: string, command: Command, { cwd }: RunOptions): string {
  const words: unknown[] = [command].flat();
  const isWord = (word: unknown): boolean =>
    Number.isFinite(word) || (typeof word === "string" && !word.includes("\0"));
  if (!words.every(isWord))
    throw new UsageError(`${call} needs a line or a list of words, each a string with no NUL. Is one undefined?`);
  if (!/\S/.test(words.slice(0, 1).join())) throw new UsageError(`${call} got an empty command. Give it one to run.`);
  if (cwd !== undefined && (typeof cwd !== "string" || !posix.isAbsolute(cwd)))
    throw new UsageError(`"cwd" of ${call} must be an absolute path. Start it with "/".`);
  return words.join(" ");
}

function prepare(call: string, command: Command, options: RunOptions): PreparedCommand {
  requireKnownOptions(call, options, ["env", "as", "cwd", "deadline"]);
  const subject = checkCommand(call, command, options);
  const program = typeof command === "string" ? ["bash", "-o", "pipefail", "-c", command] : command.map(String);
  const inFolder = options.cwd === undefined ? [] : ["env", `--chdir=${options.cwd}`];
  return { subject, words: [...inFolder, ...program], shell: options };
}

/** Takes the step of a command that `run` carries out, on a node or in a container. */
export async function takeRunStep(
  place: StepPlace,
  lab: LabForNode,
  { subject, words, shell, isBeside }: PreparedCommand,
  run: () => Promise<SupervisedResult>,
): Promise<RunOutcome> {
  lab.redactor.learnFrom(subject);
  const { step, result } = await takeStep(place, lab, {
    action: "run",
    subject,
    commands: [words],
    shell,
    isBeside,
    perform: async () => {
      const ended = await run();
      const { stdout, stderr } = ended;
      return { ...attemptOf(ended, `${stdout}${stderr}`), stdout, stderr };
    },
  });
  return { ...step, exitStatus: result.exitStatus, stdout: result.stdout, stderr: result.stderr };
}

export async function runOnNode(
  machine: Machine,
  lab: LabForNode,
  command: Command,
  options: RunOptions,
): Promise<RunOutcome> {
  const prepared = prepare("node.run()", command, options);
  const words = invocation(prepared.words, options);
  const supervision = { seconds: deadlineSeconds(options), watch: lab.watcherFor(machine) };
  return takeRunStep(machine, lab, prepared, () => supervise(machine, words, supervision));
}

/** A wait that ends in time is no step. One that does not is a failed step, and throws. */
export async function waitForCommand(
  machine: Machine,
  lab: LabForNode,
  signal: string,
  command: Command,
  options: RunOptions,
): Promise<void> {
  const { subject, words } = prepare("node.waitFor()", command, options);
  const seconds = deadlineSeconds(options, waitSeconds);
  const invoked = invocation(words, options);
  lab.redactor.learnFrom(subject);
  let message = "";
  const succeeds = async (secondsLeft: number): Promise<boolean> => {
    const { status, stdout, stderr, overdue } = await supervise(machine, invoked, { seconds: secondsLeft });
    const output = `${stdout}${stderr}`.trim();
    // The last try may be killed before it has said anything.
    if (output || !overdue) message = output;
    return status === 0;
  };
  const { step } = await takeStep(machine, lab, {
    action: "wait",
    subject: signal,
    commands: [words],
    shell: options,
    onlyFailureCounts: true,
    perform: async () =>
      (await pollUntil(seconds, succeeds))
        ? { ok: true, message }
        : { ok: false, message, failure: "deadline" as const },
  });
  if (!step.ok) throw new Error(`Waited ${seconds} s for ${signal}, in vain.\n\n${describeStep(step)}`);
}
