import { type FailureKind } from "../../../evidence/failure-kinds.js";
import { isCutAtScreenEdge } from "../../../formats/terminal.js";
import type { LoggedFailure } from "./logged-failure.js";
import { Neighbours } from "./neighbours.js";
import { failedInCluster, failedToStart, isSilence } from "./not-a-pull.js";
import { failureKindIn, parseError } from "./parse-error.js";
import { recordsIn, unescaped, unwrapped, type LogRecord } from "./records.js";
import { speakerOf } from "./speaker.js";
import { imageIn, imageRequestedIn } from "./subject.js";

const mayFail =
  /err|fail|fatal|dial|x509|proxy|exists|too long|no such|denied|exceeded|invalid|near line|unable to|cannot conn|(Get|Head|Post) /i;
const chatter =
  /level=(info|debug|trace)|"level":"(info|debug)"|\b(INFO|DEBU)\[\d|skip loading plugin|failed to load cni|[Pp]robe (failed|errored)|\bcurl -|< HTTP\/1/;

/** What a daemon notes as it gives up on one host. Another may then serve the image. */
const attempt = /trying next host|Attempting next endpoint|Response error: /;
const pulled = /returns image reference|Successfully pulled|Downloaded newer image/;

const aboutPull =
  /\bpull(ing|Image)?\b|ImagePull|sandbox image|resolve (reference|image)|\/v2\/|pinging|docker:\/\/|failed to (do request|copy|authorize|fetch \w+ token)|httpReadSeeker|commit on ref|(reading|writing) blob|runtime image|unpack image|image store|source metadata|from daemon: (Get|Head|manifest|unauthorized|toomany)/i;
/** An error that was pasted without its surroundings. */
const bareError = /^\s*((Get|Head) "?http|dial tcp|x509: |tls: |net\/http: )/;
const failedPull =
  /failed to (pull (and unpack )?image|get (sandbox|runtime) image|resolve reference) ("[^"]*"|\S{1,400}): \S|initializing source docker:\S{1,400}: \S|from daemon: ((Get|Head) \S{1,999}: \S|missing key)|(unable to pull|error pulling) image[^:]{0,400}: \S|pulling image( failed)?: rpc error/i;

/** Kinds that count outside a pull, and on what words. The rest, such as EOF, are everyday noise there. */
const outsidePull: Partial<Record<FailureKind, RegExp>> = {
  "cri-unavailable": /unknown service/,
  "argument-list-too-long": /too long/i,
  "exec-permission-denied": /denied/,
  "config-invalid": /containerd|invalid|Docker daemon|insecure registry|configuration|registries|\b(k3s|rke2)\[/,
  "container-exists": /exists/,
  "short-name": /short|unqualified/,
  "policy-rejected": /rejected/,
  "proxy-not-tls": /proxyconnect/,
  "proxy-unreachable": /proxyconnect/,
  "proxy-auth-required": /Required/,
  "connection-refused": /dial tcp 127\.0\.1\.1:/,
  "file-missing": /open \S+\.(crt|key|pem): no such/,
};
const socketFailed = /connect: |failed to dial|cannot access socket|connection error|dial unix|Cannot connect to/;

const logPrefix =
  /^(.{0,120}?\[\d+\]: |\s*[IWEF]\d{4} [^\]]{1,120}\] |.{0,80}?\b(Warning) +\w+ .{0,80}? kubelet(, \S+)? +|.{0,80}?\b(DEBUG|INFO|WARNING|ERROR) \S+ (\S+\.go:\d+ )?)/;
const field = /\b(?:err|error|message|msg)"?[=:] ?"((?:[^"\\]|\\.)*)"/g;

function counts(kind: FailureKind, message: string, whole: string): boolean {
  if (kind === "unknown") return failedPull.test(message) || failedToStart(kind, whole);
  if (failedInCluster(kind, message)) return true;
  if (kind === "daemon-down") return socketFailed.test(message);
  return aboutPull.test(whole) || bareError.test(whole) || Boolean(outsidePull[kind]?.test(message));
}

function failureIn(text: string, line: number): LoggedFailure | undefined {
  if (!mayFail.test(text) || (chatter.test(text) && !attempt.test(text))) return undefined;
  const whole = unescaped(text);
  const wholeKind = failureKindIn(whole);
  if (!counts(wholeKind, whole, whole) || (wholeKind === "unknown" && isCutAtScreenEdge(text))) return undefined;
  const fields = [...text.matchAll(field)].map(([, value = ""]) => unescaped(value));
  const message = fields.find((value) => counts(wholeKind, value, whole) && failureKindIn(value) === wholeKind);
  const speaker = speakerOf(whole);
  const isCluster = !aboutPull.test(whole) && failedInCluster(wholeKind, whole);
  // podman has no daemon: what it refuses, it refuses in a pull.
  const isStart = speaker.client !== "podman" && failedToStart(wholeKind, whole);
  return {
    ...speaker,
    ...parseError(whole, wholeKind),
    source: "",
    message: (message ?? whole.replace(logPrefix, "").replace(logPrefix, "")).trim(),
    line,
    image: imageIn(whole) ?? imageRequestedIn(whole),
    notAPull: isCluster ? "cluster" : isStart ? "start" : undefined,
  };
}

function failuresOf({ line, parts }: LogRecord): LoggedFailure[] {
  // Lines with no time at their start may be whole errors, one under the other.
  const alone = parts.flatMap((part, index) => failureIn(part, line + index) ?? []);
  if (parts.length === 1) return alone;
  const named = alone.filter(({ kind }) => kind !== "unknown");
  if (named.length > 1) return named;
  const joined = unwrapped(parts).flatMap((text) => failureIn(text, line) ?? []);
  const [first] = named;
  // A line that tells the whole story needs no neighbours.
  if (first && failedPull.test(first.message) && first.kind === joined[0]?.kind && first.url) return named;
  const best = joined.find(({ kind }) => kind !== "unknown") ?? first ?? joined[0];
  return best ? [best] : [];
}

/** A journal that nobody chose has everyday troubles too, which are left out. */
export function findJournalFailures(journal: string, source: string): LoggedFailure[] {
  return findFailures(journal, source).filter(
    ({ kind, notAPull, mirrorOf }) => !mirrorOf && !(notAPull === "cluster" && isSilence(kind)),
  );
}

/** Every entry of the log that tells of a failure, in order. Those that may be harmless count only if there is no other. */
export function findFailures(log: string, source = "the log"): LoggedFailure[] {
  const failures: LoggedFailure[] = [];
  const attempts = new Set<LoggedFailure>();
  const neighbours = new Neighbours();
  for (const record of recordsIn(log)) {
    const found = failuresOf(record);
    for (const [index, part] of record.parts.entries()) {
      const line = record.line + index;
      neighbours.read(part, line);
      for (const failure of found.filter((one) => one.line === line)) {
        failure.source = `${source}:${line}`;
        neighbours.complete(failure, part);
        if (chatter.test(part)) attempts.add(failure);
      }
    }
    failures.push(...found);
  }
  const final = failures.filter((failure) => !attempts.has(failure));
  const certain = final.filter(({ kind, notAPull }) => notAPull !== "cluster" || !isSilence(kind));
  if (certain.length > 0) return certain;
  return attempts.size > 0 && !pulled.test(log) ? [...attempts] : final;
}
