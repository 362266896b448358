// What `repro` tells while the lab is at work. None of it is a verdict, so none of it says "proved".
import { joinLines, joinParagraphs, bullets, printTold } from "../../diagnosis/answer/print.js";
import { findingsJson } from "../../diagnosis/answer/json.js";
import { tell, tellFindings, type Told } from "../../diagnosis/answer/told.js";
import type { Case } from "../../diagnosis/case.js";
import type { Finding } from "../../diagnosis/findings.js";
import { changesWorld } from "../../diagnosis/fix/index.js";
import { Secrets } from "../../diagnosis/quoting/secrets.js";
import { counted } from "../../evidence/counted.js";
import { indent } from "../../evidence/describe-step.js";
import { logText } from "../../evidence/log-text.js";
import { reproductionOf } from "../conclude.js";
import type { VersionOutcome } from "../outcome.js";
import { works } from "../search.js";
import { accountOf } from "./account.js";
import { secretsOf } from "./secrets.js";
import { pulledWithFix, versionsOf } from "./stories.js";

const shownFindings = 2;
const diffLimit = { limit: 12, rest: "in the final answer's files" };

const whyNoVerdict = {
  timeout: "The pull without the fix is still waiting for its real timeout, so nothing is proved yet.",
  versions: "The pull without the fix failed. Other versions are still being tried, so there is no verdict yet.",
};

const adviceOf = ({ causes, fix }: Told): string =>
  JSON.stringify([causes.map(({ code, place }) => [code, place]), fix?.diff, fix?.instructions]);

export class EarlyAnswer {
  private shown: Told[] = [];
  private hasToldFix = false;

  constructor(private readonly print: (text: string) => void) {}

  /** `findings` are those that `explain` gives. */
  tellFindings(known: Case, findings: readonly Finding[]): void {
    const fixed = findings.flatMap(({ remedy }) => remedy?.setup ?? []);
    const json = findingsJson({ setup: known.setup, findings, unexplained: [] }, new Secrets(known, fixed));
    const all = tellFindings(json.findings);
    if (all.length === 0) return this.say("Reading the input shows no cause. The lab may find one.");
    this.shown = all.slice(0, shownFindings);
    const more = all.length - shownFindings;
    const told = joinParagraphs(
      ...this.shown.map((one) => printTold(one, diffLimit)),
      more > 0 && `\`pullrig explain --all\` shows ${counted(more, "more finding")}.`,
    );
    this.say(`First findings, not yet tried in the lab:\n${indent(told)}\n`);
  }

  /** Tells of the first fix with which a node has pulled, with all that already stands against it. */
  tellFix(known: Case, outcome: VersionOutcome, awaited: keyof typeof whyNoVerdict): void {
    if (this.hasToldFix || !outcome.reproduced) return;
    // The verdict's own rules withhold a fix that says nothing about the customer's node.
    const reproduction = reproductionOf(known, [outcome]);
    const { fix } = reproduction.outcomes[0] ?? {};
    if (!fix || !works(fix) || changesWorld(outcome.setup, fix)) return;
    this.hasToldFix = true;
    const { results, doubts, standIn } = accountOf(reproduction, secretsOf(reproduction)).json;
    const result = results[0]!;
    const told = tell("likely", result.causes, result.fix);
    const at = this.shown.map(adviceOf).indexOf(adviceOf(told));
    const which = at < 0 ? "the fix below" : `the ${this.shown.length > 1 ? ["first ", "second "][at] : ""}fix above`;
    const lines = joinLines(
      `With ${which}, ${pulledWithFix(result.fix.outcome!, reproduction.setup)}, on ${versionsOf(results)}.`,
      whyNoVerdict[awaited],
      standIn ?? undefined,
      at < 0 && indent(printTold(told, diffLimit)),
      doubts.length > 0 && `These doubts remain:\n${bullets(doubts)}`,
    );
    this.say(`\n${lines}`);
  }

  /** Sets the answer apart from what it repeats or overrules. */
  end(): void {
    if (this.shown.length > 0 || this.hasToldFix)
      this.say("\n---- The lab has finished. This answer replaces all of the above. ----\n");
  }

  private say(text: string): void {
    this.print(logText(text));
  }
}
