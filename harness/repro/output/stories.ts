// What the lab did on each version, in words.
import { describeStep } from "../../evidence/describe-step.js";
import { summarizeOutcome } from "../../evidence/outcome-words.js";
import { groupsOf } from "../../evidence/groups-of.js";
import { listed } from "../../evidence/listed.js";
import { redactStep } from "../../evidence/redact-cell.js";
import type { Step } from "../../evidence/results.js";
import type { Route } from "../../evidence/traffic.js";
import { unitStem } from "../../diagnosis/places.js";
import type { Secrets } from "../../diagnosis/quoting/secrets.js";
import type { Setup } from "../../diagnosis/setup.js";
import type { Story } from "../../report/html/repro-page.js";
import type { Reproduction } from "../outcome.js";
import { lastStep } from "../search.js";
import type { ReproJson, ReproResult } from "./repro-schema.js";

const shownErrorLength = 150;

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
  if (matchesLog && failure === logged?.failure) return "This matches the customer's error.";
  if (matchesLog) return `The customer's error is ${logged?.failure}. The lab reproduces that as this failure.`;
  const theirs = `The customer's error is ${logged?.failure ?? "another one"}`;
  return failure === null ? `${theirs}.` : `${theirs}, so this different failure does not count as a reproduction.`;
}

export function pulledWithFix({ route }: { route: Route }, { clusterCall }: Setup): string {
  return `a fresh node ${clusterCall ? "reached the API server" : "pulled"}, ${routeWords[route]}`;
}

function describeProof({ fix: { proved, outcome } }: ReproResult, setup: Setup): string | undefined {
  if (!outcome) return undefined;
  if (outcome.failure !== null)
    return `With the fix, a fresh node ended in ${summarizeOutcome(outcome as Pick<Step, "failure" | "route">)}.`;
  const pulled = `With the fix, ${pulledWithFix(outcome, setup)}.`;
  return proved ? pulled : `${pulled} The result may differ on the customer's node.`;
}

export function versionsOf(results: readonly ReproResult[]): string {
  const versions = results.map(({ program, containerd }) => program?.version ?? containerd);
  return `${results[0]?.program?.name ?? "containerd"} ${listed(versions)}`;
}

/** One sentence for all versions, those that reproduce the failure first. */
export function summaryOf({ verdict, results }: ReproJson): string | undefined {
  const wordsFor = ({ failure, reproduced, fix }: ReproResult): string => {
    if (failure === null) return "works";
    if (!reproduced) return "fails with another error";
    return verdict === "proved" && !fix.proved ? "fails, with no proved fix," : "fails";
  };
  const sorted = results.toSorted((one, other) => Number(other.reproduced) - Number(one.reproduced));
  const parts = groupsOf(sorted, wordsFor).map((group) => `${wordsFor(group[0])} on ${versionsOf(group)}`);
  return parts.length > 0 ? `The lab's node ${parts.join(", and ")}.` : undefined;
}

/** Versions that agree are told once. */
export function storiesOf({ setup, outcomes }: Reproduction, json: ReproJson, secrets: Secrets): Story[] {
  const steps = outcomes.map(({ observed }) => redactStep(lastStep(observed), secrets));
  const groups = groupsOf(json.results, ({ failure, route, matchesLog, fix }) => [failure, route, matchesLog, fix]);
  return groups.map((group): Story => {
    const [result] = group;
    const step = steps[json.results.indexOf(result)]!;
    const { failure, causes, fix, reproduced } = result;
    const isUnexplained = reproduced && causes.length === 0 && json.verdict === "reproduced";
    return {
      versions: versionsOf(group),
      failed: failure !== null,
      outcome: describeOutcome(result, step, setup),
      error: failure === null ? undefined : lastPart(step, setup.clusterCall ? "ctr" : setup.runtime.name),
      log: compareWithLog(result, json),
      evidence: isUnexplained ? describeStep(step) : undefined,
      proof: describeProof(result, setup),
      proved: fix.proved,
    };
  });
}
