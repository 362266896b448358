import { describeStep, summarizeOutcome } from "../../evidence/describe-step.js";
import { redactStep } from "../../evidence/redact-cell.js";
import type { Step } from "../../evidence/results.js";
import type { Route } from "../../evidence/traffic.js";
import { groupsOf } from "../../evidence/groups-of.js";
import type { ReproVerdict, ShownCause, Story } from "../../report/html/repro-page.js";
import type { Reproduction } from "../outcome.js";
import { optionsToTry } from "./options-to-try.js";
import { unitStem } from "../../diagnosis/places.js";
import { lastStep } from "../search.js";
import type { Setup } from "../../diagnosis/setup.js";
import { asUtf8 } from "../../formats/text.js";
import { linesOf } from "../../diagnosis/quoting/lines.js";
import { listed } from "../../evidence/listed.js";
import type { ReproJson, ReproResult } from "./repro-schema.js";
import type { Secrets } from "../../diagnosis/quoting/secrets.js";

const shownErrorLength = 150;
/** The lines that are shown on each side of a blamed one. */
const neighbours = 3;

const routeWords: Record<Route, string> = {
  proxy: "through the proxy",
  direct: "going direct, not through the proxy",
  mixed: "partly through the proxy and partly direct",
  none: "before reaching the proxy or the registry",
};

/** Go wraps errors from the left, so the cause is at the end. A unit that fails names it among systemd's other lines. */
function lastPart({ message, action }: Step, runtime: string): string {
  const lines = message.trim().split("\n");
  const telling =
    action !== "restart"
      ? undefined
      : lines.find(
          (line) =>
            /Failed (to execute|at step|to load env)|\]: (ctr|containerd|pullrig): |unable to configure|failed to start daemon/.test(
              line,
            ) || line.includes(`${runtime}: `),
        );
  const line = telling ?? lines.at(-1) ?? "";
  if (line.length <= shownErrorLength) return line;
  const end = line.slice(-shownErrorLength);
  return `… ${end.replace(/^.*?: (?=.{40})/, "")}`;
}

function describeOutcome({ failure, route }: ReproResult, { action }: Step, setup: Setup): string {
  const { runtime, client, clusterCall } = setup;
  const what = clusterCall ? `${unitStem(clusterCall.unit)}'s call to ${clusterCall.host}` : "The pull";
  if (failure === null) return `${what} works${route === "none" ? "" : `, ${routeWords[route]}`}.`;
  if (action === "restart" && client !== "unit" && !clusterCall) return `${runtime.name} does not start: ${failure}.`;
  return `${what} fails with ${failure}, ${routeWords[route]}.`;
}

function compareWithLog({ matchesLog, failure }: ReproResult, { logged }: ReproJson): string | undefined {
  if (matchesLog === null) return undefined;
  if (matchesLog && failure === logged?.failure) return "This matches the customer's log.";
  if (matchesLog) return `The customer's log shows ${logged?.failure}. The lab reproduces that as this failure.`;
  const theirs = `The customer's log shows ${logged?.failure ?? "another failure"}`;
  return failure === null ? `${theirs}.` : `${theirs}, so this different failure does not count as a reproduction.`;
}

function describeProof(
  { fix: { proved, outcome }, reproduced }: ReproResult,
  { verdict }: ReproJson,
  { clusterCall }: Setup,
): string | undefined {
  if (!outcome) return reproduced && verdict !== "ambiguous" ? "No fix was found." : undefined;
  const pulled = `with it a fresh node ${clusterCall ? "reached the API server" : "pulled"}, ${routeWords[outcome.route]}`;
  if (proved) return `Fix, proved: ${pulled}.`;
  if (outcome.failure === null)
    return `Likely fix, NOT proved: ${pulled}, but the result may differ on the customer's node.`;
  return `Fix, NOT proved: with it a fresh node ended in ${summarizeOutcome(outcome as Pick<Step, "failure" | "route">)}.`;
}

function titleOf({ verdict, results }: ReproJson): string {
  if (verdict === "works") return "Not reproduced under these assumptions";
  if (verdict === "cannot-tell") return "Cannot tell";
  if (verdict === "ambiguous") return "Ambiguous: several networks give this failure, and they need different fixes";
  const reproduced = results.filter((result) => result.reproduced);
  const where = reproduced.length < results.length ? ` on ${listed(reproduced.map(({ label }) => label))}` : "";
  const proofs = reproduced.filter(({ fix }) => fix.proved).length;
  const fixed =
    proofs === reproduced.length
      ? "with a proved fix"
      : `with ${proofs > 0 ? "a fix proved on some versions" : "no proved fix"}`;
  return `Reproduced${where}, ${fixed}`;
}

function shownCause({ setup }: Reproduction, cause: ReproResult["causes"][number], secrets: Secrets): ShownCause {
  const { file, line, text, explanation } = cause;
  const place = file === null ? undefined : `${file}${line === null ? "" : `:${line}`}`;
  const blamed = setup.files.find(({ path, role }) => path === file && role !== "certificate");
  if (!blamed || line === null) return { place, text, explanation };
  const first = Math.max(1, line - neighbours);
  const lines = linesOf(asUtf8(blamed.content)).slice(first - 1, line + neighbours);
  return { place, text, explanation, inFile: { first, blamed: line, lines: lines.map((one) => secrets.quote(one)) } };
}

/** Versions that agree are told once. */
function storiesOf(reproduction: Reproduction, json: ReproJson, secrets: Secrets): Story[] {
  const runtime = reproduction.setup.runtime.name;
  const steps = reproduction.outcomes.map(({ observed }) => redactStep(lastStep(observed), secrets));
  const told = json.results.flatMap((result, index) => (steps[index] ? { result, step: steps[index] } : []));
  const groups = groupsOf(told, ({ result: { failure, route, matchesLog, causes, fix } }) => {
    return [failure, route, matchesLog, causes.map(({ code, file, line }) => [code, file, line]), fix];
  });
  return groups.map((group): Story => {
    const [{ result, step }] = group;
    const { failure, causes, fix, reproduced, program } = result;
    const versions = group.map((member) => member.result.program?.version ?? member.result.containerd);
    const isUnexplained = reproduced && causes.length === 0 && json.verdict !== "ambiguous";
    return {
      versions: `${program?.name ?? "containerd"} ${listed(versions)}`,
      failed: failure !== null,
      outcome: describeOutcome(result, step, reproduction.setup),
      error: failure === null ? undefined : lastPart(step, reproduction.setup.clusterCall ? "ctr" : runtime),
      log: compareWithLog(result, json),
      causes: causes.map((cause) => shownCause(reproduction, cause, secrets)),
      evidence: isUnexplained ? describeStep(step) : undefined,
      proof: describeProof(result, json, reproduction.setup),
      proved: fix.proved,
      diff: fix.diff,
      instructions: fix.instructions,
    };
  });
}

/** What the terminal and the page both tell. `diff` is the whole of fix.diff. */
export function verdictOf(reproduction: Reproduction, json: ReproJson, diff: Buffer, secrets: Secrets): ReproVerdict {
  const { image, notes, assumptions, used, ignored, leftOut, doubts, nextCheck, warnings } = json;
  return {
    verdict: reproduction.verdict,
    title: titleOf(json),
    reproduced: json.results.some((result) => result.reproduced),
    image,
    doubts,
    standIn: json.standIn ?? undefined,
    stories: storiesOf(reproduction, json, secrets),
    fixDiff: diff.toString("base64"),
    apply: json.results.find(({ label }) => json.diffFor.includes(label))?.fix.command || undefined,
    alternatives: json.alternatives.map(({ network, causes, fix }) => {
      const shown = causes.map((cause) => shownCause(reproduction, cause, secrets));
      return { network, causes: shown, diff: fix.diff, instructions: fix.instructions };
    }),
    nextCheck,
    warnings,
    notes,
    toTry: optionsToTry(reproduction),
    assumptions,
    used,
    ignored,
    leftOut,
  };
}
