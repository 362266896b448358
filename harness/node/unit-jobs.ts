import type { Attempt } from "../clients/client.js";
import { pollFor, pollUntil } from "../support/deadline.js";
import { requireKnownOptions } from "../support/errors.js";
import { failureLines } from "../evidence/journal.js";
import type { Step } from "../evidence/results.js";
import { shellWords } from "../support/shell-words.js";
import { deadlineSeconds, type DeadlineOptions } from "./duration.js";
import { readJournal } from "./evidence.js";
import type { Machine } from "./machine.js";
import { takeStep, type LabForNode } from "./steps.js";
import { supervise } from "./supervise.js";
import { showUnit, unitName, unitStatus, type UnitStatus } from "./systemd.js";

export interface UnitOutcome extends Step {
  status: UnitStatus;
}

export interface UnitJobOptions extends DeadlineOptions {
  /** False leaves out the `systemctl daemon-reload` that comes first. */
  reload?: boolean;
}

interface JobAttempt extends Attempt {
  status: UnitStatus;
}

const longestBusySeconds = 2;

const hasExecutedScript = `pid=$(systemctl show --value --property=MainPID "$1")
  [ "\${pid:-0}" = 0 ] || case $(readlink "/proc/$pid/exe") in "" | */systemd | */systemd-executor) exit 1 ;; esac`;

/** The job of a Type=simple unit is done at the fork, before its program has been run or has failed to be. */
async function untilExecuted(machine: Machine, unit: string): Promise<void> {
  const hasExecuted = async (): Promise<boolean> =>
    (await machine.exec(["sh", "-c", hasExecutedScript, "sh", unit])).status === 0;
  const signal = `the program of ${unit} to be executed`;
  await machine.watchdog.wait(60, signal, pollFor(60, signal, hasExecuted));
}

/** etcd says that it is ready, and only then looks whether it has failed. A program that stays busy counts as started. */
async function untilAtRest(machine: Machine, pid: number): Promise<void> {
  const isBusy = ["sh", "-c", `grep -qs '^State:.[RDZ]' /proc/${pid}/task/*/status`];
  await pollUntil(longestBusySeconds, async () => (await machine.exec(isBusy)).status !== 0);
}

async function statusOnceExecuted(machine: Machine, unit: string): Promise<UnitStatus> {
  const { status, type } = await showUnit(machine, unit);
  // A runtime says that it is ready only after its checks.
  if (type === "notify" && unit === machine.runtime.daemon?.unit) return status;
  await (type === "notify" ? untilAtRest(machine, status.pid) : untilExecuted(machine, unit));
  return unitStatus(machine, unit);
}

// Each version of systemd words it differently.
const skipNotice = /systemd\[1\]: .*\bskipped\b/i;

/** The job goes on in systemd after systemctl has been killed. The status is the one that the unit hung in. */
async function endOverdueJob(machine: Machine, unit: string): Promise<JobAttempt> {
  const status = await unitStatus(machine, unit);
  await machine.exec(["sh", "-c", 'systemctl stop --no-block "$1"; systemctl kill --signal=KILL "$1"', "sh", unit]);
  return { ok: false, message: "", failure: "deadline", status };
}

/** systemctl also succeeds for a unit whose program failed to run, or that a condition kept from starting. */
async function judgeStart(machine: Machine, unit: string, since: number): Promise<Omit<JobAttempt, "message">> {
  const status = await statusOnceExecuted(machine, unit);
  // systemd unloads such a unit at once, so only its journal tells it from a one-shot that has run.
  const skipped = status.state === "inactive" && skipNotice.test(await readJournal(machine, { since, unit }));
  return skipped ? { ok: false, failure: "unit-skipped", status } : { ok: status.result === "success", status };
}

/** With `isReady`, a start has succeeded only once that holds. */
export async function runUnitJob(
  machine: Machine,
  lab: LabForNode,
  action: "start" | "stop" | "restart",
  unit: string,
  options: UnitJobOptions,
  isReady?: () => Promise<boolean>,
): Promise<UnitOutcome> {
  requireKnownOptions(`node.${action}()`, options, ["reload", "deadline"]);
  const seconds = deadlineSeconds(options);
  const { reload = true } = options;
  const name = unitName(unit);
  if (action === "restart") machine.takeOverFirstStart(name);
  const reloading = reload ? [["systemctl", "daemon-reload"]] : [];
  // systemd limits how often a unit may start, and reset-failed clears the count. A fresh node's daemon is far from it.
  const isFreshDaemon = name === machine.runtime.daemon?.unit && !lab.steps.some(({ node }) => node === machine.name);
  const resetting = isFreshDaemon ? [] : [["systemctl", "reset-failed", name]];
  const job = ["systemctl", action, name];
  const script = [
    ...reloading.map((words) => `${shellWords(words)} || exit`),
    ...resetting.map((words) => `${shellWords(words)} 2>/dev/null`),
    `exec ${shellWords(job)}`,
  ].join("; ");
  const { step, result } = await takeStep(machine, lab, {
    action,
    subject: name,
    unit: name,
    commands: [...reloading, ...resetting, job],
    perform: async (since): Promise<JobAttempt> => {
      const { status, stderr, overdue } = await supervise(machine, ["sh", "-c", script], { seconds });
      if (overdue) return endOverdueJob(machine, name);
      const message = stderr.trim();
      if (status !== 0 || action === "stop")
        return { ok: status === 0, message, status: await unitStatus(machine, name) };
      if (!isReady) return { ...(await judgeStart(machine, name, since)), message };
      const isOver = async (): Promise<boolean> => (await isReady()) || !(await unitStatus(machine, name)).active;
      if (!(await pollUntil(seconds, isOver))) return endOverdueJob(machine, name);
      const last = await unitStatus(machine, name);
      return { ok: last.active, message, status: last };
    },
    // systemctl says only that the job failed. The reason is in the journal.
    conclude: ({ ok, message, status }, journal) =>
      ok
        ? { ok, message }
        : {
            ok,
            message: `${message}\n${failureLines(journal)}`.trim(),
            exitStatus: status.result === "exit-code" ? status.exitStatus : undefined,
          },
  });
  return { ...step, status: result.status };
}
