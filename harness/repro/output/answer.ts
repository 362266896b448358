// The one answer from which the terminal, the page and the customer's note are all made.
import { asUtf8 } from "../../formats/text.js";
import { checkOf } from "../../diagnosis/answer/check-command.js";
import { tell, tellFindings, type Told } from "../../diagnosis/answer/told.js";
import type { Unexplained } from "../../diagnosis/findings.js";
import { linesOf } from "../../diagnosis/quoting/lines.js";
import type { Secrets } from "../../diagnosis/quoting/secrets.js";
import type { Setup } from "../../diagnosis/setup.js";
import type { ReproVerdict, Story } from "../../report/html/repro-page.js";
import type { Reproduction, ReproVerdictName } from "../outcome.js";
import type { Account } from "./account.js";
import { optionsToTry } from "./options-to-try.js";
import type { ReproJson } from "./repro-schema.js";
import { storiesOf, summaryOf } from "./stories.js";

export interface Answer extends ReproVerdict {
  findings: Told[];
  alternatives: (Told & { network: string })[];
}

/** The lines that are shown on each side of a blamed one. */
const neighbours = 3;

/** These programs manage a node from elsewhere, and Talos has no shell of its own. */
export function whereToRun(command: string): string {
  const [remote] = /^(talosctl|kubectl)\b/.exec(command) ?? [];
  return remote ? `where you use ${remote}` : "on the node";
}

function titleOf(verdict: ReproVerdictName, { logged, results, findings }: ReproJson): string {
  const failed = logged ? "the lab gave the customer's error" : "these files fail in the lab";
  const worksInLab = results.length > 0 && results.every(({ failure }) => failure === null);
  const whatIsKnown =
    findings.length > 0
      ? "there is a possible cause, but what was sent does not confirm it"
      : "what was sent does not show the cause";
  return {
    proved: `Proved: ${failed}, and the fix worked there.`,
    reproduced: `Reproduced: ${failed}, but no fix is proved.`,
    diagnosed: "Diagnosed: the node's own evidence shows the cause. The lab did not replay it.",
    ambiguous: "Ambiguous: several causes fit this failure, and they need different fixes.",
    works: "Works: the pull succeeds in the lab, and nothing that was sent says otherwise.",
    "cannot-tell":
      worksInLab && !logged
        ? "Cannot tell: the pull succeeds in the lab, but it may not on the node."
        : `Cannot tell: ${whatIsKnown}.`,
  }[verdict];
}

function errorOf({ logged }: ReproJson, stories: readonly Story[]): Answer["error"] {
  if (logged)
    return { heading: `The customer's error, from ${logged.source}`, text: logged.message, isCustomers: true };
  const text = stories.findLast(({ failed }) => failed)?.error;
  return text ? { heading: "The lab's error, since the customer sent none", text, isCustomers: false } : undefined;
}

function isQuoted({ source, text }: Unexplained, { logged }: ReproJson): boolean {
  return source === logged?.source && text === logged.message;
}

function withNeighbours<T extends Told>(told: T, { files }: Setup, secrets: Secrets): T {
  const causes = told.causes.map((cause) => {
    const blamed = files.find(({ path, role }) => path === cause.file && role !== "certificate");
    if (!blamed || cause.line === null) return cause;
    const first = Math.max(1, cause.line - neighbours);
    const lines = linesOf(asUtf8(blamed.content)).slice(first - 1, cause.line + neighbours);
    return { ...cause, inFile: { first, blamed: cause.line, lines: lines.map((line) => secrets.quote(line)) } };
  });
  return { ...told, causes };
}

export function answerOf(reproduction: Reproduction, { json, diff, fixed }: Account, secrets: Secrets): Answer {
  const { verdict, setup } = reproduction;
  const { image, notes, assumptions, restsOn, used, ignored, leftOut, doubts, nextCheck, warnings } = json;
  const stories = storiesOf(reproduction, json, secrets);
  const alternatives = json.alternatives.map(({ network, causes, fix }) => ({
    network,
    ...tell("likely", causes, fix),
  }));
  const possible = alternatives.flatMap(({ causes }) => causes.map(({ code }) => code));
  const findings = tellFindings(json.findings.filter(({ code }) => !possible.includes(code)));
  const isOpen = verdict === "ambiguous" || verdict === "cannot-tell";
  const fix = isOpen ? undefined : findings[0]?.fix;
  const check = verdict === "works" || fix ? checkOf(setup, fixed, findings[0]?.causes ?? [], secrets) : undefined;
  const purpose = alternatives.length > 1 ? "To tell which it is" : "To learn more";
  return {
    verdict,
    title: titleOf(verdict, json),
    image,
    inLab: summaryOf(json),
    standIn: json.standIn ?? undefined,
    restsOn,
    doubts,
    error: errorOf(json, stories),
    findings: findings.map((told) => withNeighbours(told, setup, secrets)),
    alternatives: alternatives.map((told) => withNeighbours(told, setup, secrets)),
    fixDiff: diff.toString("base64"),
    // The command reads the diff from fix.diff, which holds only a proved one.
    apply: (fix && (fix.diff === "" || diff.length > 0) && fix.command) || undefined,
    notes,
    check: check && { ...check, heading: `Check it ${whereToRun(check.command)}` },
    nextCheck: nextCheck && { ...nextCheck, heading: `${purpose}, run this ${whereToRun(nextCheck.command)}` },
    unexplained: json.unexplained.map((item) => (isQuoted(item, json) ? { ...item, text: "the error above" } : item)),
    warnings,
    stories,
    toTry: optionsToTry(reproduction),
    assumptions,
    used,
    ignored,
    leftOut,
  };
}

/** The instructions of the first fix, less those that `apply` spells out. */
export function withoutCommanded(told: Told, { apply }: Answer): Told {
  if (!apply || !told.fix) return told;
  const commanded = told.fix.steps.filter((step) => ["restart", "update-trust-store"].includes(step.do));
  const instructions = told.fix.instructions.filter((words) => !commanded.some((step) => step.words === words));
  return { ...told, fix: instructions.length > 0 || told.fix.diff ? { ...told.fix, instructions } : told.fix };
}
