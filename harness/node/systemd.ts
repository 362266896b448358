import { basename } from "node:path/posix";
import { UsageError } from "../errors.js";
import { compareSettings, type Setting } from "../evidence/settings.js";
import { readEnvironmentFile, readUnitFiles, type TextFile } from "../evidence/written-variables.js";
import type { Machine } from "./machine.js";

export interface UnitStatus {
  /** The unit is running, or is a one-shot that remains after its exit. */
  active: boolean;
  /** systemd's ActiveState and SubState, such as `failed` or `activating` and `auto-restart`. */
  state: string;
  subState: string;
  /** systemd's Result, such as `success` or `exit-code`. */
  result: string;
  /** How the main process last ended. 203 is systemd's own EXEC. */
  exitStatus: number;
  pid: number;
}

// In systemd's order of precedence.
const unitFolders = [
  "/etc/systemd/system",
  "/run/systemd/system",
  "/usr/local/lib/systemd/system",
  "/lib/systemd/system",
];

export function unitName(unit: string): string {
  if (!/^\w[\w:.@\\-]*$/.test(unit)) {
    throw new UsageError(`"${unit}" is not a unit's name. Give one such as "containerd" or "etcd.service".`);
  }
  return /\.(service|socket|target|timer|path|mount|slice|scope)$/.test(unit) ? unit : `${unit}.service`;
}

function recordOf(assignments: string[]): Record<string, string> {
  const pairs = assignments.filter((text) => text.includes("=")).map((text) => text.split(/=(.*)/s, 2));
  return Object.fromEntries(pairs) as Record<string, string>;
}

export async function unitStatus(machine: Machine, unit: string): Promise<UnitStatus> {
  const properties = "--property=ActiveState,SubState,Result,ExecMainStatus,MainPID";
  const shown = recordOf((await machine.ask(["systemctl", "show", properties, unit])).split("\n"));
  return {
    active: shown.ActiveState === "active",
    state: shown.ActiveState ?? "",
    subState: shown.SubState ?? "",
    result: shown.Result ?? "",
    exitStatus: Number(shown.ExecMainStatus),
    pid: Number(shown.MainPID),
  };
}

/** Undefined when there is no such process. */
export async function processEnvironment(machine: Machine, pid: number): Promise<Record<string, string> | undefined> {
  if (pid === 0) return undefined;
  const { status, stdout } = await machine.exec(["cat", `/proc/${pid}/environ`]);
  return status === 0 ? recordOf(stdout.split("\0")) : undefined;
}

async function readAbridged(machine: Machine, patterns: string[]): Promise<TextFile[]> {
  if (patterns.length === 0) return [];
  // The shell expands the patterns, which Perl would take several times as long to do.
  const output = await machine.ask(["sh", "-c", "IFS=; exec /usr/local/lib/pullrig/abridge $@", "sh", ...patterns]);
  return [...output.matchAll(/\0([^\0]*)\0([^\0]*)/g)].map(([, path = "", text = ""]) => ({ path, text }));
}

/** The files on disk, not those that systemd has loaded, so that a missing reload shows. */
async function unitFiles(machine: Machine, unit: string): Promise<TextFile[]> {
  const patterns = unitFolders.flatMap((folder) => [`${folder}/${unit}`, `${folder}/${unit}.d/*.conf`]);
  const byName = new Map<string, TextFile>();
  for (const file of await readAbridged(machine, patterns)) {
    const name = file.path.endsWith(".conf") ? basename(file.path) : "";
    if (!byName.has(name)) byName.set(name, file);
  }
  return [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, file]) => file);
}

export async function unitSettings(machine: Machine, unit: string, { pid }: UnitStatus): Promise<Setting[]> {
  const { variables, environmentFiles } = readUnitFiles(await unitFiles(machine, unit));
  const written = [...variables, ...(await readAbridged(machine, environmentFiles)).flatMap(readEnvironmentFile)];
  return written.length > 0 ? compareSettings(written, await processEnvironment(machine, pid)) : [];
}

/** Lines as `TIME PROGRAM[PID]: TEXT`. `since` is in milliseconds since the epoch, on the lab's clock. */
export async function readJournal(
  machine: Machine,
  { since = 0, unit }: { since?: number; unit?: string },
): Promise<string> {
  const script = 'journalctl --sync && exec journalctl --quiet --all --no-hostname --output=short-precise "$@"';
  const filters = [`--since=@${(since / 1000).toFixed(3)}`, ...(unit ? [`--unit=${unit}`] : [])];
  const journal = await machine.ask(["sh", "-c", script, "sh", ...filters]);
  return journal.replace(/^\w{3} \d\d (\d\d:\d\d:\d\d\.\d{3})\d{3} /gm, "$1 ");
}
