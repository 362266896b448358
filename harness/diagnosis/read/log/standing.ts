// Which errors of the evidence still count, and which of them is the one to explain.
import { firstOfEach, groupsOf } from "../../../evidence/groups-of.js";
import { findFailedJob } from "./failed-job.js";
import { findFailures, findJournalFailures } from "./failures.js";
import type { LoggedFailure } from "./logged-failure.js";
import { identityOf, type Stage } from "./parse-error.js";
import { recordsIn, unescaped } from "./records.js";
import { imagePulledIn, isSameImage, registryOfImage, registryOfRequest } from "./subject.js";

export interface LogText {
  /** Where it stands, in words. */
  source: string;
  text: string;
}

export interface StandingErrors {
  logged?: LoggedFailure;
  /** Each distinct one, with `logged` first. */
  errors: LoggedFailure[];
}

/** A place in one of several journals. Their times order it against the others' places. */
interface JournalPosition {
  log: LogText;
  line: number;
  time: number;
}

/** What went well: an image was pulled, a unit came up, or the kubelet reached its cluster. */
interface Recovery extends JournalPosition {
  image?: string;
  /** For a unit that came up, where that run began. */
  begun?: JournalPosition;
}

const year = 366 * 86_400_000;
const stagesOnTheWay: (Stage | undefined)[] = ["name-lookup", "connect", "proxy-tunnel", "tls"];

function timeOf(line = ""): number {
  const [, short, full] = /^(?:(\w{3} [ \d]\d [\d:]{8})|(?:\w{3} )?(\d{4}-\d\d-\d\d[T ][\d:]{8}))/.exec(line) ?? [];
  return Date.parse(short ? `2000 ${short}` : `2000${full?.slice(4) ?? " at no time"}`);
}

function isAfter(one: JournalPosition, other: JournalPosition): boolean {
  if (one.log === other.log) return one.line > other.line;
  // The journal prints no year, so January follows December.
  const gap = (one.time - other.time + year) % year;
  return gap > 0 && gap < year / 2;
}

/** Only the last recovery of each sort is kept, since no earlier one can supersede more errors. */
function recoveriesIn(log: LogText): Recovery[] {
  const last = new Map<string, Recovery>();
  let starting: JournalPosition | undefined;
  for (const { line, parts } of recordsIn(log.text)) {
    const text = parts.join(" ");
    const here = (): JournalPosition => ({ log, line, time: timeOf(text) });
    const image = /pull|Image|newer/i.test(text) ? imagePulledIn(unescaped(text)) : undefined;
    if (image) last.set(image, { ...here(), image });
    else if (/systemd\[1\]: Starting /.test(text)) starting = here();
    else if (/Successfully registered node/.test(text)) last.set("registered", here());
    else if (/systemd\[1\]: Started /.test(text)) {
      last.set("started", { ...here(), begun: starting ?? here() });
      starting = undefined;
    }
  }
  return [...last.values()];
}

function registryOf({ image, url }: LoggedFailure): string | undefined {
  return image ? registryOfImage(image) : registryOfRequest(url);
}

function supersedes(recovery: Recovery, failure: LoggedFailure, at: JournalPosition): boolean {
  const { image, begun } = recovery;
  if (!isAfter(recovery, at)) return false;
  if (failure.notAPull === "cluster") return !image && recovery.log === at.log;
  // A daemon can come up without the plugin that it has just refused, so only a new run counts.
  if (begun && failure.kind === "daemon-down") return true;
  if (begun) return failure.notAPull === "start" && isAfter(begun, at);
  if (!image) return false;
  const registry = registryOf(failure);
  // The disk, like the daemon, is the same for every image, and the way to a registry is for all of its images.
  if (!registry) return true;
  if (failure.image && isSameImage(failure.image, image)) return true;
  return registry === registryOfImage(image) && (!failure.image || stagesOnTheWay.includes(failure.stage));
}

function unsuperseded(found: Map<LogText, LoggedFailure[]>): LoggedFailure[] {
  const recoveries = [...found.keys()].flatMap(recoveriesIn);
  const placed = [...found].flatMap(([log, failures]) => {
    const lines = found.size > 1 && failures.length > 0 ? log.text.split("\n") : [];
    return groupsOf(failures, (one) => [identityOf(one), one.image, one.client, one.unit])
      .map((group) => group.at(-1)!)
      .sort((a, b) => a.line - b.line)
      .map((failure) => ({ failure, at: { log, line: failure.line, time: timeOf(lines[failure.line - 1]) } }));
  });
  // A pull that has failed again since the runtime's last start no longer fails as it did under the old settings.
  const restart = recoveries.find(({ begun, log }) => begun && found.keys().next().value === log)?.begun;
  const subjectOf = (failure: LoggedFailure): string | undefined => failure.image ?? registryOf(failure);
  const retried = new Set(
    placed.filter(({ at }) => restart && isAfter(at, restart)).map(({ failure }) => subjectOf(failure)),
  );
  retried.delete(undefined);
  return placed
    .filter(({ failure, at }) => !(restart && isAfter(restart, at) && retried.has(subjectOf(failure))))
    .filter(({ failure, at }) => !recoveries.some((recovery) => supersedes(recovery, failure, at)))
    .map(({ failure }) => failure);
}

/** Picks the error to explain from the first group that has any: its newest of a known kind, or else its newest. */
function withFirst(failures: LoggedFailure[], groups: ((failure: LoggedFailure) => unknown)[]): StandingErrors {
  const group = groups.map((belongs) => failures.filter(belongs)).find(({ length }) => length > 0) ?? [];
  const logged = group.findLast(({ kind }) => kind !== "unknown") ?? group.at(-1);
  const errors = firstOfEach([...(logged ? [logged] : []), ...failures], (one) => [
    identityOf(one),
    one.notAPull === "cluster" && one.unit,
  ]);
  return { logged, errors };
}

const isOf = (image: string | undefined) => (failure: LoggedFailure) =>
  image && failure.image && isSameImage(failure.image, image);

/** A log that somebody chose shows a failure, even if a pull succeeds further down in it. */
export function errorsOfLog(log: LogText, image?: string): StandingErrors {
  const all = findFailures(log.text, log.source);
  const standing = unsuperseded(new Map([[log, all]]));
  const job = all.length === 0 ? findFailedJob(log.text, log.source) : undefined;
  const failures = job ? [job] : standing.length > 0 ? standing : all;
  return withFirst(failures, [isOf(image), (failure) => failure.image, () => true]);
}

/** The runtime's journal comes first. `image` is the one that was given or probed. */
export function errorsOfJournals(journals: readonly LogText[], image?: string): StandingErrors {
  const found = new Map(journals.map((log) => [log, findJournalFailures(log.text, log.source)]));
  const job = journals[0] && findFailedJob(journals[0].text, journals[0].source);
  if (job) found.get(journals[0]!)!.push(job);
  const standing = unsuperseded(found);
  const hasReason = standing.some((failure) => failure !== job && failure.stage === "start-up");
  // That another image does not exist says nothing of this one, or of the node.
  const isAside = (failure: LoggedFailure): unknown =>
    image && failure.image && failure.kind === "not-found" && !isOf(image)(failure);
  const failures = standing.filter((failure) => !isAside(failure) && !(failure === job && hasReason));
  return withFirst(failures, [
    // A daemon that is down now fails every pull, whatever failed before.
    ({ stage, unit }) => stage === "start-up" && unit !== "kubelet.service",
    isOf(image),
    (failure) => (image ? registryOf(failure) === registryOfImage(image) : failure.image),
    (failure) => !image || !registryOf(failure) || failure.notAPull,
  ]);
}

export function showsAPull(log: LogText): boolean {
  return recoveriesIn(log).some(({ image }) => image !== undefined);
}
