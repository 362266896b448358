import { type FailureKind } from "../../../evidence/failure-kinds.js";
import { isCutAtScreenEdge } from "../../../formats/terminal.js";
import { endsAsKnown, errorsIn, withoutEchoes } from "./error-words.js";
import type { LoggedFailure } from "./logged-failure.js";
import { Neighbours } from "./neighbours.js";
import { failedInCluster, failedToStart, isSilence } from "./not-a-pull.js";
import { failureKindIn, parseError } from "./parse-error.js";
import { recordsIn, unescaped, unwrapped, type LogRecord } from "./records.js";
import { speakerOf } from "./speaker.js";
import { imageIn, imageRequestedIn, isPullCommand } from "./subject.js";

const mayFail =
  /err|fail|fatal|dial|x509|proxy|exists|too long|no such|denied|exceeded|invalid|toomany|near line|unable to|cannot conn|(Get|Head|Post) /i;
const chatter =
  /level=(info|debug|trace)|"level":"(info|debug)"|\b(INFO|DEBU)\[\d|skip loading plugin|failed to load cni|[Pp]robe (failed|errored)|\bcurl -|< HTTP\/1/;

/** What a daemon notes as it gives up on one host. Another may then serve the image. */
const containerdsAttempt = /trying next host|msg="fetch failed"/;
const attempt =
  /trying next host|msg="fetch failed"|Attempting next endpoint|Response error: |Download failed, retrying/;
const pulled = /returns image reference|Successfully pulled|Downloaded newer image/;

const aboutPull =
  /\bpull(ing|Image)?\b|ImagePull|sandbox image|resolve (reference|image)|\/v2\/|pinging|docker:\/\/|failed to (do request|copy|authorize|fetch \w+ token)|httpReadSeeker|commit on ref|(reading|writing) blob|runtime image|unpack image|image store|source metadata|images\/create returned error|from daemon: (Get|Head|manifest|unauthorized|toomany)/i;
/** An error that was pasted without its surroundings. */
const bareError = /^\s*((Get|Head) "?http|dial tcp|x509: |tls: |net\/http: )/;
const failedPull =
  /failed to (pull (and unpack )?image|get (sandbox|runtime) image|resolve reference) ("[^"]*"|\S{1,400}): \S|initializing source docker:\S{1,400}: \S|from daemon: (Get|Head) \S{1,999}: \S|(unable to pull|error pulling) image[^:]{0,400}: \S|pulling image( failed)?: rpc error|PullImage "[^"]{1,400}" failed|images\/create returned error|Not continuing with pull after error|Error: (writing blob|copying system image)|^\s*error getting credentials - /i;
/** These errors make pulls fail, though they name no pull. */
const besidePull =
  /Failed getting credential from|(containerd|dockerd|crio)\[\d+\]: (?!.*inotify).{0,999}(no space left on device|disk quota exceeded)/;
/** What clients print while a pull goes on. */
const progress =
  /^\s*(WARN|INFO|DEBU|Warning|time=\S+ level=(warn|info|debug)|[\da-f]{12}: |\S+: Pulling |Using default|Resolv|Trying to|Copying|elapsed:|unpacking|\[sudo\])|\|[-+ ]{9}/;
/** An error has the form of Go's, or a word of refusal. The writer's own remarks under a paste are sentences. */
const errorForm =
  /^\s*(FATA|E\d{4} |Error|ERRO|Got permission|(Get|Head) "?http|[a-z][^:]{0,400}: \S+ \S|(?=[a-z]).{0,400}?\b(error|fail(ed|ure)|unable|cannot|can't|invalid|unexpected|unknown|unsupported|denied|exceeded|no|not)\b)/;

/** Kinds that count outside a pull, and on what words. The rest, such as EOF, are everyday noise there. */
const outsidePull: Partial<Record<FailureKind, RegExp>> = {
  "cri-unavailable": /unknown service/,
  "argument-list-too-long": /too long/i,
  "exec-permission-denied": /denied/,
  "config-invalid": /containerd|invalid|Docker daemon|insecure registry|configuration|registries|\b(k3s|rke2)\[/,
  "container-exists": /exists/,
  "short-name": /short|unqualified/,
  "policy-rejected": /rejected/,
  "incomplete-key-pair": /from daemon/,
  "wrong-platform": /from daemon/,
  "proxy-not-tls": /proxyconnect/,
  "proxy-unreachable": /proxyconnect/,
  "proxy-auth-required": /Required/,
  "connection-refused": /dial tcp 127\.0\.1\.1:/,
  "file-missing": /open \S+\.(crt|key|pem): no such/,
};
const socketFailed = /connect: |failed to dial|cannot access socket|connection error|dial unix|Cannot connect to/;

const field = /\b(?:err|error|message|msg)"?[=:] ?"([^"\\]*(?:\\.[^"\\]*)*)"/g;

function counts(kind: FailureKind, entry: string): boolean {
  // Any program may complain of a full disk, or of a file that it cannot run.
  if (kind === "unknown" || kind === "disk-full" || kind === "exec-format-error")
    return failedPull.test(entry) || besidePull.test(entry) || failedToStart(kind, entry);
  if (failedInCluster(kind, entry)) return true;
  if (kind === "daemon-down") return socketFailed.test(entry);
  return aboutPull.test(entry) || bareError.test(entry) || Boolean(outsidePull[kind]?.test(entry));
}

/** The first stretch of the entry that tells the same as the whole. A field that holds the error is its own entry. */
function errorOf(text: string, whole: string, kind: FailureKind, isOutcome: boolean): string {
  const fields = [...text.matchAll(field)].map(([, value = ""]) => withoutEchoes(unescaped(value)));
  // A message such as `PullImage "…" failed` comes before the field with the reason.
  const holders = [...(kind === "unknown" ? fields.filter((value) => value.includes(": ")).reverse() : fields), whole];
  let likeliest: string | undefined;
  for (const holder of holders.filter((one) => one === whole || failureKindIn(one) === kind)) {
    for (const error of errorsIn(holder, isOutcome && fields.length === 0)) {
      if (failureKindIn(error) === kind) return error;
      likeliest ??= error;
    }
  }
  return likeliest ?? "";
}

function failureIn(text: string, line: number, followsCommand: boolean): LoggedFailure | undefined {
  const isOutcome = followsCommand && errorForm.test(text) && !progress.test(text);
  if (!(isOutcome || mayFail.test(text)) || isPullCommand(text)) return undefined;
  const whole = withoutEchoes(unescaped(text));
  if (chatter.test(text) && !attempt.test(text) && !failedPull.test(whole)) return undefined;
  const wholeKind = failureKindIn(whole);
  if (!isOutcome && !counts(wholeKind, whole)) return undefined;
  if (wholeKind === "unknown" && isCutAtScreenEdge(text)) return undefined;
  const message = errorOf(text, whole, wholeKind, isOutcome);
  const speaker = speakerOf(whole);
  const isCluster = !aboutPull.test(whole) && failedInCluster(wholeKind, whole);
  // podman has no daemon: what it refuses, it refuses in a pull.
  const isStart = speaker.client !== "podman" && failedToStart(wholeKind, whole);
  return {
    ...speaker,
    ...parseError(message, wholeKind, whole),
    source: "",
    message,
    line,
    image: imageIn(whole) ?? imageRequestedIn(whole),
    notAPull: isCluster ? "cluster" : isStart ? "start" : undefined,
  };
}

/** A screen or an editor leaves lines of about one width. */
function looksWrapped(parts: readonly string[]): boolean {
  const widths = parts.slice(0, -1).map(({ length }) => length);
  return widths.length > 1 && Math.max(...widths) - Math.min(...widths) < Math.max(...widths) / 2;
}

function failuresOf({ line, parts }: LogRecord, followsCommand: boolean): LoggedFailure[] {
  // Lines with no time at their start may be whole errors, one under the other.
  const alone = parts.flatMap((part, index) => failureIn(part, line + index, followsCommand) ?? []);
  if (parts.length === 1) return alone;
  const named = alone.filter(({ kind }) => kind !== "unknown");
  if (named.length > 1) return named;
  const joined = unwrapped(parts).flatMap((text) => failureIn(text, line, false) ?? []);
  const first = named[0] ?? alone[0];
  const best = joined.find(({ kind }) => kind !== "unknown") ?? named[0] ?? joined[0];
  if (!first || !best) return [first ?? best].filter((one) => one !== undefined);
  // The lines around a whole error are something else, which may be secret.
  if (first.line > line && first.kind === best.kind && !best.url && !best.image) return [first];
  const goesOn = looksWrapped(parts) || endsAsKnown(best.message) || first.message.endsWith(":");
  const isWhole = failedPull.test(first.message) && first.url && endsAsKnown(first.message);
  return [first.kind === best.kind && (isWhole || !goesOn) ? first : best];
}

interface FailureInText {
  failure: LoggedFailure;
  /** The line that it starts on. */
  text: string;
}

function failingEntries(log: string, source: string): FailureInText[] {
  const entries: FailureInText[] = [];
  const neighbours = new Neighbours();
  for (const record of recordsIn(log)) {
    const found = failuresOf(record, neighbours.awaitsOutcome);
    for (const [index, text] of record.parts.entries()) {
      const line = record.isValue ? record.line : record.line + index;
      neighbours.read(text, line);
      for (const failure of found.filter((one) => one.line === record.line + index)) {
        entries.push({ failure: { ...failure, line, source: `${source}:${line}` }, text });
        neighbours.complete(entries.at(-1)!.failure, text);
      }
    }
  }
  return entries;
}

/** Whether a call within the cluster got no answer, which a busy API server causes as well as a proxy. */
const isVagueCall = ({ kind, notAPull }: LoggedFailure): boolean => notAPull === "cluster" && isSilence(kind);

/** Every entry of the log that tells of a failure, in order. Those that may be harmless count only if there is no other. */
export function findFailures(log: string, source = "the log"): LoggedFailure[] {
  const entries = failingEntries(log, source);
  const final = entries.filter(({ text }) => !attempt.test(text)).map(({ failure }) => failure);
  const attempts = entries.filter(({ text }) => attempt.test(text)).map(({ failure }) => failure);
  const certain = final.filter((failure) => !isVagueCall(failure));
  if (certain.length > 0) return certain;
  return attempts.length > 0 && !pulled.test(log) ? attempts : final;
}

/**
 * A journal that nobody chose has everyday troubles too, so a warning or an attempt is no failure in it. The exception
 * is containerd's note on the registry itself: no host comes after that one, and of a pull by ctr it logs no more.
 */
export function findJournalFailures(journal: string, source: string): LoggedFailure[] {
  const counted = failingEntries(journal, source).filter(({ failure, text }) => {
    if (besidePull.test(text)) return true;
    if (containerdsAttempt.test(text)) return failure.url && !failure.mirrorOf;
    const isWarning = /level=warn/.test(text) && !failure.notAPull && !failedPull.test(unescaped(text));
    return !attempt.test(text) && !isWarning && !isVagueCall(failure);
  });
  return counted.map(({ failure }) => failure);
}
